BEGIN TRANSACTION;
CREATE TABLE metagate_assets (
	id INTEGER NOT NULL,
	name TEXT NOT NULL,
	kind TEXT NOT NULL,
	owner TEXT NOT NULL,
	witness TEXT NOT NULL,
	sequence BIGINT NOT NULL,
	"key" TEXT NOT NULL,
	PRIMARY KEY (id)
);
INSERT INTO "metagate_assets" VALUES(9004135866248807,'topics.visits','topic','','registration',14,'topics.visits');
INSERT INTO "metagate_assets" VALUES(1091843252239483058,'web.app','namespace','','crawl',1,'web.app');
INSERT INTO "metagate_assets" VALUES(2485242443102431165,'jobs.etl.load','job','','lineage',11,'jobs.etl.load');
INSERT INTO "metagate_assets" VALUES(3529671670248480840,'boards.visits','dashboard','','registration',9,'boards.visits');
INSERT INTO "metagate_assets" VALUES(3555709410543514360,'clients.local','service','','lineage',13,'clients.local');
INSERT INTO "metagate_assets" VALUES(4229142145805398532,'web.app.events','table','group:web','crawl',10,'web.app.events');
INSERT INTO "metagate_assets" VALUES(4466881557712504804,'features.visits','ml_feature','group:web','registration',6,'features.visits');
INSERT INTO "metagate_assets" VALUES(7848823441969411999,'web.app.mart','table','','crawl',8,'web.app.mart');
INSERT INTO "metagate_assets" VALUES(8962016536164988241,'topics.days','topic','','registration',16,'topics.days');
CREATE TABLE metagate_breaches (
	asset INTEGER NOT NULL,
	kinds TEXT NOT NULL,
	PRIMARY KEY (asset)
);
CREATE TABLE metagate_changes (
	revision BIGINT NOT NULL,
	stamp BIGINT NOT NULL,
	time DOUBLE NOT NULL,
	action TEXT NOT NULL,
	resource TEXT NOT NULL,
	caller TEXT NOT NULL,
	principal TEXT NOT NULL,
	request_id TEXT NOT NULL,
	once TEXT NOT NULL,
	edit_count INTEGER NOT NULL,
	size BIGINT NOT NULL,
	PRIMARY KEY (revision)
);
INSERT INTO "metagate_changes" VALUES(1,3205861196345920783,1.7987067818120117187e+09,'load_files','','metagate','','','',5,1084);
INSERT INTO "metagate_changes" VALUES(2,4109253122903551929,1.79870678214775276187e+09,'put_rules','lake','local','','9f6ea5c0df6ecdb3-1','dce3c8637c811deedb5a75fc79380d51',5,1388);
INSERT INTO "metagate_changes" VALUES(3,8425823441017798470,1.79870678219363307952e+09,'annotate','lake.sales.orders','local','','9f6ea5c0df6ecdb3-2','',1,486);
INSERT INTO "metagate_changes" VALUES(4,5151071802949588784,1.79870678221076679224e+09,'annotate','lake.sales.orders','local','','9f6ea5c0df6ecdb3-3','',1,353);
INSERT INTO "metagate_changes" VALUES(5,7174485478240761970,1.79870678223501467701e+09,'set_tags','lake.sales.orders','local','cy','9f6ea5c0df6ecdb3-4','',1,443);
INSERT INTO "metagate_changes" VALUES(6,9192887850860590247,1.79870678224964880946e+09,'delete_rule','lake.sales.orders','local','','9f6ea5c0df6ecdb3-5','',1,361);
INSERT INTO "metagate_changes" VALUES(7,5960974006764784258,1.79870678226189780238e+09,'invalidate','','local','','9f6ea5c0df6ecdb3-6','',0,133);
INSERT INTO "metagate_changes" VALUES(8,8036542675362930055,1.79870678267442107205e+09,'import_tags','lake','metagate','','','',2,488);
INSERT INTO "metagate_changes" VALUES(9,3815816880149015200,1.79870678268979692455e+09,'scan_links','aws','metagate','','','',2,579);
INSERT INTO "metagate_changes" VALUES(10,2207600888907838862,1.79870678573396182062e+09,'load_files','','metagate','','','',4,833);
INSERT INTO "metagate_changes" VALUES(11,3831341012127332266,1.79870678575206875801e+09,'load_teams','','metagate','','','',2,489);
INSERT INTO "metagate_changes" VALUES(12,2922753626817777201,1.79870678621492362022e+09,'flag_owners','','metagate','','','',2,703);
INSERT INTO "metagate_changes" VALUES(13,2901830176828029274,1.79870678640651488304e+09,'crawl','web','metagate','','','',0,116);
INSERT INTO "metagate_changes" VALUES(14,7048634053663753280,1.79870678685512304308e+09,'crawl','web','metagate','','','',0,116);
INSERT INTO "metagate_changes" VALUES(15,3680125150655080337,1.79870678692006254195e+09,'put_kind','ml_feature','local','','ada383590d02b584-20','',1,373);
INSERT INTO "metagate_changes" VALUES(16,8434505316128977198,1.79870678696198439596e+09,'register','site','local','','ada383590d02b584-21','',2,549);
INSERT INTO "metagate_changes" VALUES(17,726004112783407536,1.79870678740580701828e+09,'propagate_tags','','metagate','','','',1,400);
INSERT INTO "metagate_changes" VALUES(18,5754564784217001673,1.79870678744297623628e+09,'set_tags','web.app.mart','local','','ada383590d02b584-33','',1,334);
INSERT INTO "metagate_changes" VALUES(19,7434997130797236879,1.7987067875033352375e+09,'reorganize','','local','','ada383590d02b584-34','',1,338);
INSERT INTO "metagate_changes" VALUES(20,3323459126412590890,1.79870678753139257434e+09,'set_compatibility','web.app','local','','ada383590d02b584-35','',1,303);
INSERT INTO "metagate_changes" VALUES(21,5936468053271422989,1.79870678768348550794e+09,'override','web.app.mart','local','','ada383590d02b584-36','',2,941);
INSERT INTO "metagate_changes" VALUES(22,6203214660717565097,1.79870678772041463853e+09,'override','web.app.events','local','','ada383590d02b584-37','',2,774);
INSERT INTO "metagate_changes" VALUES(23,3437356158303441585,1.79870678779034781453e+09,'reconcile_check','web.app.mart','local','','ada383590d02b584-38','',2,833);
INSERT INTO "metagate_changes" VALUES(24,4446813991305356545,1.7987067879778826237e+09,'register schema','visits-value','local','','ada383590d02b584-39','',0,151);
INSERT INTO "metagate_changes" VALUES(25,3751309452487563117,1.79870678814799642565e+09,'register schema','days-value','local','','ada383590d02b584-40','',0,149);
INSERT INTO "metagate_changes" VALUES(26,7662694635723292930,1.79870678821591854093e+09,'set_frequency','web.app.mart','local','','ada383590d02b584-41','',1,293);
INSERT INTO "metagate_changes" VALUES(27,3712186781178438915,1.79870678824491596215e+09,'propose_definition','web.app.mart','local','','ada383590d02b584-42','',2,627);
INSERT INTO "metagate_changes" VALUES(28,5806681843945872429,1.79870678830112385752e+09,'approve_definition','web.app.mart','local','','ada383590d02b584-43','',2,566);
INSERT INTO "metagate_changes" VALUES(29,2677080436900810446,1.79870678835851621627e+09,'confirm_definition','web.app.mart','local','','ada383590d02b584-44','',1,314);
INSERT INTO "metagate_changes" VALUES(30,8431090537267157887,1.79870678859226155281e+09,'sample_values','web','metagate','','','',1,336);
CREATE TABLE metagate_confirmations (
	asset BIGINT NOT NULL,
	column_key TEXT NOT NULL,
	reviewer TEXT NOT NULL,
	time DOUBLE NOT NULL,
	comment TEXT NOT NULL,
	PRIMARY KEY (asset, column_key)
);
INSERT INTO "metagate_confirmations" VALUES(7848823441969411999,'','local',1.7987067883587939739e+09,'');
CREATE TABLE metagate_crawled (
	id INTEGER NOT NULL,
	parent BIGINT NOT NULL,
	mount TEXT NOT NULL,
	name TEXT NOT NULL,
	kind TEXT NOT NULL,
	digest TEXT NOT NULL,
	grade INTEGER NOT NULL,
	time DOUBLE NOT NULL,
	PRIMARY KEY (id)
);
INSERT INTO "metagate_crawled" VALUES(1091843252239483058,2900323323874560826,'web','web.app','namespace','daeee73310c234687546e8bf',2,1.79870678621105957025e+09);
INSERT INTO "metagate_crawled" VALUES(4229142145805398532,1091843252239483058,'web','web.app.events','table','d767fd5afb3faaa920d32a15',2,1.79870678679746246343e+09);
INSERT INTO "metagate_crawled" VALUES(7848823441969411999,1091843252239483058,'web','web.app.mart','table','7365485d6a595f415b107f95',2,1.79870678629343414304e+09);
CREATE TABLE metagate_crawls (
	mount TEXT NOT NULL,
	requested BIGINT NOT NULL,
	accepting BIGINT NOT NULL,
	finished BIGINT NOT NULL,
	revision BIGINT NOT NULL,
	last_success DOUBLE NOT NULL,
	scope TEXT NOT NULL,
	progress TEXT NOT NULL,
	doubts TEXT NOT NULL,
	PRIMARY KEY (mount)
);
INSERT INTO "metagate_crawls" VALUES('web',2,0,2,14,1798706786.86808,'1690a6aaf634615bf71c06ea39aebbbd','{"state":"complete","start_time":1798706786.6577127,"answering":2,"read":3,"expected":3,"changed":1,"dropped":0,"problems":[],"place":null,"read_by_then":0,"problems_by_then":[]}','');
CREATE TABLE metagate_dead_letters (
	id INTEGER NOT NULL,
	size INTEGER NOT NULL,
	time DOUBLE NOT NULL,
	format TEXT NOT NULL,
	sender TEXT NOT NULL,
	reason TEXT NOT NULL,
	data BLOB NOT NULL,
	PRIMARY KEY (id)
);
INSERT INTO "metagate_dead_letters" VALUES(1,182,1.79870678702752804754e+09,'openlineage','local','the name ''a..b'' has an empty segment',X'78014D8D510B823010C7BF8AECB5267339515FC387A0A807DFC2872DCF30721B3983907DF7BC51111C3BEEEEFFFB6D26F004EDEA97055246647B3C9CF6555D9175F439F4433870C653CA046549CD58196A155E4C3E26BDC033F65D8B1A6005DF08256856249CA679DB510522A3AC4D726899EAB8EA885FC89B5181D47280D1CA4BF80BDC1DADB8439935FD68346EBA25E046043CC2BDB65318CF7308FF04033879950EFE2D328E15F1CD8299C97DB9C6BF01CE024A04');
CREATE TABLE metagate_definitions (
	asset BIGINT NOT NULL,
	column_key TEXT NOT NULL,
	version INTEGER NOT NULL,
	state TEXT NOT NULL,
	gist TEXT NOT NULL,
	deploys TEXT NOT NULL,
	author TEXT NOT NULL,
	sender TEXT NOT NULL,
	name TEXT NOT NULL,
	column_name TEXT NOT NULL,
	text TEXT NOT NULL,
	base INTEGER NOT NULL,
	time DOUBLE NOT NULL,
	reviewer TEXT NOT NULL,
	review_time DOUBLE NOT NULL,
	comment TEXT NOT NULL,
	"key" TEXT NOT NULL,
	PRIMARY KEY (asset, column_key, version)
);
INSERT INTO "metagate_definitions" VALUES(7848823441969411999,'',1,'in_force','fcfb8d3360423b36c3f3097b950447ac','[]','local','local','web.app.mart','','One row for each visitor.',0,1.79870678824525117873e+09,'local',1.79870678830453729632e+09,'','web.app.mart');
CREATE TABLE metagate_edges (
	source BIGINT NOT NULL,
	target BIGINT NOT NULL,
	reporter BIGINT NOT NULL,
	flows TEXT,
	note TEXT NOT NULL,
	PRIMARY KEY (source, target, reporter)
)
 WITHOUT ROWID

;
INSERT INTO "metagate_edges" VALUES(2485242443102431165,7848823441969411999,1954693243297270829,'[["\t6cec9f55eb58779f\twho","who","copy"]]','');
INSERT INTO "metagate_edges" VALUES(3555709410543514360,9004135866248807,5209065846562627288,NULL,'the schema registry does not tell which fields a client uses');
INSERT INTO "metagate_edges" VALUES(3555709410543514360,8962016536164988241,3091960563099503361,NULL,'the schema registry does not tell which fields a client uses');
INSERT INTO "metagate_edges" VALUES(4229142145805398532,2485242443102431165,1954693243297270829,'[["visitor","\t6cec9f55eb58779f\twho","copy"]]','');
INSERT INTO "metagate_edges" VALUES(7848823441969411999,3529671670248480840,3709440489107050683,'[["who","","indirect"]]','');
CREATE TABLE metagate_edits (
	revision BIGINT NOT NULL,
	position INTEGER NOT NULL,
	kind TEXT NOT NULL,
	"key" TEXT NOT NULL,
	"before" TEXT,
	"after" TEXT,
	PRIMARY KEY (revision, position)
);
INSERT INTO "metagate_edits" VALUES(1,0,'file_rule','owners',NULL,'{"id":"owners","effect":"allow","principals":["owner"],"actions":["*"]}');
INSERT INTO "metagate_edits" VALUES(1,1,'file_rule','hide-pii',NULL,'{"id":"hide-pii","effect":"mask","principals":["*"],"tag":"pii","except":["group:privacy"],"mask":"hash"}');
INSERT INTO "metagate_edits" VALUES(1,2,'file_tags','lake.sales.orders	c3ee2c720c06e9d28d960271d28e473a',NULL,'{"resource":"lake.sales.orders","tags":["pii.card"],"column":"card"}');
INSERT INTO "metagate_edits" VALUES(1,3,'file_classifier','633dcc20150179a60ca706d996a3d1cd',NULL,'{"tag":"pii.email","columns":["*email*"]}');
INSERT INTO "metagate_edits" VALUES(1,4,'file_owner','lake.hr	cf842fd39864fbc48c4d5f4c19e83a7a',NULL,'{"resource":"lake.hr","owner":"group:people"}');
INSERT INTO "metagate_edits" VALUES(2,0,'rule','ada',NULL,'{"id":"ada","effect":"allow","principals":["user:ada"],"actions":["select"],"resource":"lake.sales.orders","where":"region = ''EU''","description":"Nur für die EU; it''s 100% \\ regional"}');
INSERT INTO "metagate_edits" VALUES(2,1,'rule','no-cost',NULL,'{"id":"no-cost","effect":"deny","principals":["*"],"actions":["select"],"resource":"lake.sales.order*","columns":["cost"],"except":["group:finance"],"override":true,"expires":"2999-01-01T00:00:00Z"}');
INSERT INTO "metagate_edits" VALUES(2,2,'rule','secrets',NULL,'{"id":"secrets","effect":"mask","principals":["*"],"resource":"lake","tag":"secret","mask":"nullify"}');
INSERT INTO "metagate_edits" VALUES(2,3,'rule','open',NULL,'{"id":"open","effect":"filter","principals":["user:ada"],"resource":"lake.sales.orders","where":"id > 0"}');
INSERT INTO "metagate_edits" VALUES(2,4,'rule','bob',NULL,'{"id":"bob","effect":"allow","principals":["user:bob"],"actions":["select"],"resource":"lake.sales.orders"}');
INSERT INTO "metagate_edits" VALUES(3,0,'annotation','lake.sales.orders		f228a48f5f4a',NULL,'{"name":"lake.sales.orders","owner":"group:sales","description":"One row for each order","domain":"sales","sla":"fresh by 06:00 UTC","on_call":"sales-pager","retention":"7 years","certification":"certified"}');
INSERT INTO "metagate_edits" VALUES(4,0,'annotation','lake.sales.orders	note	eba93f8ddddb',NULL,'{"name":"lake.sales.orders","column":"note","description":"Free text"}');
INSERT INTO "metagate_edits" VALUES(5,0,'annotation','lake.sales.orders	note	eba93f8ddddb','{"name":"lake.sales.orders","column":"note","description":"Free text"}','{"name":"lake.sales.orders","column":"note","tags":["secret"],"description":"Free text"}');
INSERT INTO "metagate_edits" VALUES(6,0,'rule','bob','{"id":"bob","effect":"allow","principals":["user:bob"],"actions":["select"],"resource":"lake.sales.orders"}',NULL);
INSERT INTO "metagate_edits" VALUES(8,0,'source_tags','lake.sales.orders	phone	14887b60d069',NULL,'{"name":"lake.sales.orders","column":"phone","tags":["pii.phone"],"kept":["legacy"]}');
INSERT INTO "metagate_edits" VALUES(8,1,'import','lake',NULL,'{"mount":"lake","unread":["lake.locked"]}');
INSERT INTO "metagate_edits" VALUES(9,0,'link','aws.shared.orders	3d0c0e3e68c23e1b4a48cd4a13848133',NULL,'{"name":"aws.shared.orders","database":"sales","table":"orders","catalog_id":"444455556666","region":"us-east-1"}');
INSERT INTO "metagate_edits" VALUES(9,1,'catalog','aws',NULL,'{"mount":"aws","source":"0123456789abcdef","catalog_id":"111122223333","region":"eu-west-1"}');
INSERT INTO "metagate_edits" VALUES(10,0,'file_rule','all',NULL,'{"id":"all","effect":"allow","principals":["*"],"actions":["select"],"resource":"web"}');
INSERT INTO "metagate_edits" VALUES(10,1,'file_rule','hide',NULL,'{"id":"hide","effect":"mask","principals":["*"],"resource":"web","tag":"pii","mask":"hash"}');
INSERT INTO "metagate_edits" VALUES(10,2,'file_classifier','ddb00a8f3d85efdf868e2a6448dedee5',NULL,'{"tag":"pii.iban","columns":["iban"],"builtin":"iban"}');
INSERT INTO "metagate_edits" VALUES(10,3,'file_propagation','c22e547754a5271668c92a9233687f5d',NULL,'{"tag":"pii"}');
INSERT INTO "metagate_edits" VALUES(11,0,'team','',NULL,'{"team": "site", "source": "file", "before": null, "after": {"name": "site"}}');
INSERT INTO "metagate_edits" VALUES(11,1,'team','',NULL,'{"team": "web", "source": "file", "before": null, "after": {"name": "web", "contact": "#web"}}');
INSERT INTO "metagate_edits" VALUES(12,0,'event','',NULL,'{"type": "owner_changed", "name": "lake.hr", "affected_owners": ["group:people"], "summary": "Its owner is flagged: \"group:people\" is not a team; expected one of: group:site, group:web"}');
INSERT INTO "metagate_edits" VALUES(12,1,'event','',NULL,'{"type": "owner_changed", "name": "lake.sales.orders", "affected_owners": ["group:sales"], "summary": "Its owner is flagged: \"group:sales\" is not a team; expected one of: group:site, group:web"}');
INSERT INTO "metagate_edits" VALUES(15,0,'asset_kind','ml_feature',NULL,'{"name":"ml_feature","definition":{"name":"ml_feature","attributes":[{"name":"window","type":"string","required":true}]}}');
INSERT INTO "metagate_edits" VALUES(16,0,'registered_tags','web.app.events	visitor	19e4daaff8dc',NULL,'{"name":"web.app.events","column":"visitor","deploy":"site","tags":["pii.visitor"]}');
INSERT INTO "metagate_edits" VALUES(16,1,'declared','web.app.events	67011c1f0b5c',NULL,'{"name":"web.app.events","deploy":"site","asset":"2gEJZ3JvdXA6d2Vi"}');
INSERT INTO "metagate_edits" VALUES(17,0,'propagated_tags','web.app.mart	who	a6f76803649e',NULL,'{"name":"web.app.mart","column":"who","arrivals":[["pii.visitor","web.app.events","visitor"]],"sources":[["pii.visitor","web.app.events","visitor"]]}');
INSERT INTO "metagate_edits" VALUES(18,0,'annotation','web.app.mart	who	a6f76803649e',NULL,'{"name":"web.app.mart","column":"who","stopped":["pii.card"]}');
INSERT INTO "metagate_edits" VALUES(19,0,'team','',NULL,'{"team": "site", "source": "reorganized", "before": null, "after": {"name": "site", "successor": "web"}}');
INSERT INTO "metagate_edits" VALUES(20,0,'compatibility','web.app	',NULL,'{"name":"web.app","mode":"backward_transitive"}');
INSERT INTO "metagate_edits" VALUES(21,0,'override','web.app.mart	ee7965de90895fa93a7b827ec4f63941',NULL,'{"name":"web.app.mart","reason":"being retired","mode":"backward_transitive","until":1798710387.6835477,"changes":[["removed","who","string",""],["added","other","","int32"]],"violations":[["other","backward"],["who","consumers"]],"consumers":["boards.visits"]}');
INSERT INTO "metagate_edits" VALUES(21,1,'event','',NULL,'{"type": "change_overridden", "name": "web.app.mart", "changes": [{"kind": "removed", "column": "who", "before": "string"}, {"kind": "added", "column": "other", "after": "int32"}], "summary": "The gate was overridden for a change to web.app.mart, in mode backward_transitive: being retired"}');
INSERT INTO "metagate_edits" VALUES(22,0,'override','web.app.events	7f5839a03416872e86f72f5abb0da249',NULL,'{"name":"web.app.events","reason":"being retired","mode":"backward_transitive","until":1798710387.720449,"dropped":true,"violations":[["","consumers"]],"consumers":["jobs.etl.load","web.app.mart","boards.visits"]}');
INSERT INTO "metagate_edits" VALUES(22,1,'event','',NULL,'{"type": "change_overridden", "name": "web.app.events", "summary": "The gate was overridden for the drop of web.app.events, in mode backward_transitive: being retired"}');
INSERT INTO "metagate_edits" VALUES(23,0,'offline_check','',NULL,'{"id": "00000000000000000000000000000000", "name": "web.app.mart", "author": "local", "check_time": "2030-01-01T00:00:00Z", "snapshot_time": "2030-01-01T00:00:00Z", "reconcile_time": "2026-12-31T08:46:27.789470Z", "offline_verdict": "rejected", "server_verdict": "rejected", "passed": true, "rejection_let_through": true}');
INSERT INTO "metagate_edits" VALUES(23,1,'event','',NULL,'{"type": "check_reconciled", "name": "web.app.mart", "summary": "A change to web.app.mart was let through while Metagate was down: rejected then, rejected now."}');
INSERT INTO "metagate_edits" VALUES(26,0,'frequency','',NULL,'{"name": "web.app.mart", "seconds": 86400.0}');
INSERT INTO "metagate_edits" VALUES(27,0,'definition','',NULL,'{"name": "web.app.mart", "version": 1, "state": "pending", "text": "One row for each visitor."}');
INSERT INTO "metagate_edits" VALUES(27,1,'event','',NULL,'{"type": "definition_proposed", "name": "web.app.mart", "version": 1, "author": "local", "summary": "version 1 of its definition waits for review: \"One row for each visitor.\""}');
INSERT INTO "metagate_edits" VALUES(28,0,'definition','',NULL,'{"name": "web.app.mart", "version": 1, "state": "in_force"}');
INSERT INTO "metagate_edits" VALUES(28,1,'event','',NULL,'{"type": "definition_changed", "name": "web.app.mart", "version": 1, "summary": "version 1 of its definition is in force: \"One row for each visitor.\""}');
INSERT INTO "metagate_edits" VALUES(29,0,'definition','',NULL,'{"name": "web.app.mart", "version": 1, "state": "confirmed"}');
INSERT INTO "metagate_edits" VALUES(30,0,'sampled_tags','web.app.mart	who	a6f76803649e',NULL,'{"name":"web.app.mart","column":"who","tags":["sampled"],"dismissed":["pii.phone"]}');
CREATE TABLE metagate_entries (
	kind TEXT NOT NULL,
	"key" TEXT NOT NULL,
	value TEXT NOT NULL,
	version BIGINT NOT NULL,
	author TEXT NOT NULL,
	time DOUBLE NOT NULL,
	PRIMARY KEY (kind, "key")
);
INSERT INTO "metagate_entries" VALUES('file_rule','owners','{"id":"owners","effect":"allow","principals":["owner"],"actions":["*"]}',1,'metagate',1.7987067818120117187e+09);
INSERT INTO "metagate_entries" VALUES('file_rule','hide-pii','{"id":"hide-pii","effect":"mask","principals":["*"],"tag":"pii","except":["group:privacy"],"mask":"hash"}',1,'metagate',1.7987067818120117187e+09);
INSERT INTO "metagate_entries" VALUES('file_tags','lake.sales.orders	c3ee2c720c06e9d28d960271d28e473a','{"resource":"lake.sales.orders","tags":["pii.card"],"column":"card"}',1,'metagate',1.7987067818120117187e+09);
INSERT INTO "metagate_entries" VALUES('file_classifier','633dcc20150179a60ca706d996a3d1cd','{"tag":"pii.email","columns":["*email*"]}',1,'metagate',1.7987067818120117187e+09);
INSERT INTO "metagate_entries" VALUES('file_owner','lake.hr	cf842fd39864fbc48c4d5f4c19e83a7a','{"resource":"lake.hr","owner":"group:people"}',1,'metagate',1.7987067818120117187e+09);
INSERT INTO "metagate_entries" VALUES('rule','ada','{"id":"ada","effect":"allow","principals":["user:ada"],"actions":["select"],"resource":"lake.sales.orders","where":"region = ''EU''","description":"Nur für die EU; it''s 100% \\ regional"}',2,'local',1.79870678214775276187e+09);
INSERT INTO "metagate_entries" VALUES('rule','no-cost','{"id":"no-cost","effect":"deny","principals":["*"],"actions":["select"],"resource":"lake.sales.order*","columns":["cost"],"except":["group:finance"],"override":true,"expires":"2999-01-01T00:00:00Z"}',2,'local',1.79870678214775276187e+09);
INSERT INTO "metagate_entries" VALUES('rule','secrets','{"id":"secrets","effect":"mask","principals":["*"],"resource":"lake","tag":"secret","mask":"nullify"}',2,'local',1.79870678214775276187e+09);
INSERT INTO "metagate_entries" VALUES('rule','open','{"id":"open","effect":"filter","principals":["user:ada"],"resource":"lake.sales.orders","where":"id > 0"}',2,'local',1.79870678214775276187e+09);
INSERT INTO "metagate_entries" VALUES('annotation','lake.sales.orders		f228a48f5f4a','{"name":"lake.sales.orders","owner":"group:sales","description":"One row for each order","domain":"sales","sla":"fresh by 06:00 UTC","on_call":"sales-pager","retention":"7 years","certification":"certified"}',3,'local',1.79870678219363307952e+09);
INSERT INTO "metagate_entries" VALUES('annotation','lake.sales.orders	note	eba93f8ddddb','{"name":"lake.sales.orders","column":"note","tags":["secret"],"description":"Free text"}',5,'cy',1.79870678223501467701e+09);
INSERT INTO "metagate_entries" VALUES('source_tags','lake.sales.orders	phone	14887b60d069','{"name":"lake.sales.orders","column":"phone","tags":["pii.phone"],"kept":["legacy"]}',8,'metagate',1.79870678267442107205e+09);
INSERT INTO "metagate_entries" VALUES('import','lake','{"mount":"lake","unread":["lake.locked"]}',8,'metagate',1.79870678267442107205e+09);
INSERT INTO "metagate_entries" VALUES('link','aws.shared.orders	3d0c0e3e68c23e1b4a48cd4a13848133','{"name":"aws.shared.orders","database":"sales","table":"orders","catalog_id":"444455556666","region":"us-east-1"}',9,'metagate',1.79870678268979692455e+09);
INSERT INTO "metagate_entries" VALUES('catalog','aws','{"mount":"aws","source":"0123456789abcdef","catalog_id":"111122223333","region":"eu-west-1"}',9,'metagate',1.79870678268979692455e+09);
INSERT INTO "metagate_entries" VALUES('file_rule','all','{"id":"all","effect":"allow","principals":["*"],"actions":["select"],"resource":"web"}',10,'metagate',1.79870678573396182062e+09);
INSERT INTO "metagate_entries" VALUES('file_rule','hide','{"id":"hide","effect":"mask","principals":["*"],"resource":"web","tag":"pii","mask":"hash"}',10,'metagate',1.79870678573396182062e+09);
INSERT INTO "metagate_entries" VALUES('file_classifier','ddb00a8f3d85efdf868e2a6448dedee5','{"tag":"pii.iban","columns":["iban"],"builtin":"iban"}',10,'metagate',1.79870678573396182062e+09);
INSERT INTO "metagate_entries" VALUES('file_propagation','c22e547754a5271668c92a9233687f5d','{"tag":"pii"}',10,'metagate',1.79870678573396182062e+09);
INSERT INTO "metagate_entries" VALUES('asset_kind','ml_feature','{"name":"ml_feature","definition":{"name":"ml_feature","attributes":[{"name":"window","type":"string","required":true}]}}',15,'local',1.79870678692006254195e+09);
INSERT INTO "metagate_entries" VALUES('registered_tags','web.app.events	visitor	19e4daaff8dc','{"name":"web.app.events","column":"visitor","deploy":"site","tags":["pii.visitor"]}',16,'local',1.79870678696198439596e+09);
INSERT INTO "metagate_entries" VALUES('declared','web.app.events	67011c1f0b5c','{"name":"web.app.events","deploy":"site","asset":"2gEJZ3JvdXA6d2Vi"}',16,'local',1.79870678696198439596e+09);
INSERT INTO "metagate_entries" VALUES('propagated_tags','web.app.mart	who	a6f76803649e','{"name":"web.app.mart","column":"who","arrivals":[["pii.visitor","web.app.events","visitor"]],"sources":[["pii.visitor","web.app.events","visitor"]]}',17,'metagate',1.79870678740580701828e+09);
INSERT INTO "metagate_entries" VALUES('annotation','web.app.mart	who	a6f76803649e','{"name":"web.app.mart","column":"who","stopped":["pii.card"]}',18,'local',1.79870678744297623628e+09);
INSERT INTO "metagate_entries" VALUES('compatibility','web.app	','{"name":"web.app","mode":"backward_transitive"}',20,'local',1.79870678753139257434e+09);
INSERT INTO "metagate_entries" VALUES('override','web.app.mart	ee7965de90895fa93a7b827ec4f63941','{"name":"web.app.mart","reason":"being retired","mode":"backward_transitive","until":1798710387.6835477,"changes":[["removed","who","string",""],["added","other","","int32"]],"violations":[["other","backward"],["who","consumers"]],"consumers":["boards.visits"]}',21,'local',1.79870678768348550794e+09);
INSERT INTO "metagate_entries" VALUES('override','web.app.events	7f5839a03416872e86f72f5abb0da249','{"name":"web.app.events","reason":"being retired","mode":"backward_transitive","until":1798710387.720449,"dropped":true,"violations":[["","consumers"]],"consumers":["jobs.etl.load","web.app.mart","boards.visits"]}',22,'local',1.79870678772041463853e+09);
INSERT INTO "metagate_entries" VALUES('sampled_tags','web.app.mart	who	a6f76803649e','{"name":"web.app.mart","column":"who","tags":["sampled"],"dismissed":["pii.phone"]}',30,'metagate',1.79870678859226155281e+09);
CREATE TABLE metagate_events (
	sequence INTEGER NOT NULL,
	token TEXT NOT NULL,
	time DOUBLE NOT NULL,
	revision BIGINT NOT NULL,
	version BIGINT NOT NULL,
	data BLOB NOT NULL,
	PRIMARY KEY (sequence)
);
INSERT INTO "metagate_events" VALUES(1,'6927e2fc85d400d93d7dba96',1.7987067846859190464e+09,9,0,X'');
INSERT INTO "metagate_events" VALUES(2,'64332dabfeca0c6cdd0e7d55',1.79870678573396182062e+09,10,0,X'82A56576656E74C41C120E706F6C6963795F6368616E676564500A5A086D65746167617465A673636F70657392A0A3776562');
INSERT INTO "metagate_events" VALUES(3,'b81b8f448a368df67eec89a9',1.79870678621492362022e+09,12,0,X'83A56576656E74C48E120D6F776E65725F6368616E67656422076C616B652E68724A0C67726F75703A70656F706C65500C5A086D657461676174656A5A497473206F776E657220697320666C61676765643A202267726F75703A70656F706C6522206973206E6F742061207465616D3B206578706563746564206F6E65206F663A2067726F75703A736974652C2067726F75703A776562A77265616368657390A56E616D656491AC67726F75703A70656F706C65');
INSERT INTO "metagate_events" VALUES(4,'e01e35fa5b7bee994558381c',1.79870678621492362022e+09,12,0,X'83A56576656E74C496120D6F776E65725F6368616E67656422116C616B652E73616C65732E6F72646572734A0B67726F75703A73616C6573500C5A086D657461676174656A59497473206F776E657220697320666C61676765643A202267726F75703A73616C657322206973206E6F742061207465616D3B206578706563746564206F6E65206F663A2067726F75703A736974652C2067726F75703A776562A77265616368657390A56E616D656491AB67726F75703A73616C6573');
INSERT INTO "metagate_events" VALUES(5,'10002b7116bac9e3a16ac3ea',1.79870678683846783635e+09,13,3,X'83A56576656E74C43C120E736368656D615F6368616E676564220E7765622E6170702E6576656E7473380242180A0561646465641207636F756E7472792A06737472696E67A7736368656D6173920103A77265616368657390');
INSERT INTO "metagate_events" VALUES(6,'f53394970b7284c1da26db01',1.79870678696198439596e+09,16,3,X'82A56576656E74C43A12097461675F6164646564220E7765622E6170702E6576656E74732A0776697369746F72320B7069692E76697369746F7250105A056C6F63616CAB636F6C756D6E5F74797065A6737472696E67');
INSERT INTO "metagate_events" VALUES(7,'34e4976b356f7be5c6efa527',1.79870678740580701828e+09,17,5,X'82A56576656E74C43712097461675F6164646564220C7765622E6170702E6D6172742A0377686F320B7069692E76697369746F7250115A086D65746167617465AB636F6C756D6E5F74797065A6737472696E67');
INSERT INTO "metagate_events" VALUES(8,'4028e851bf809a6dd9f7f4c8',1.79870678744297623628e+09,18,5,X'82A56576656E74C427120E706F6C6963795F6368616E676564220C7765622E6170702E6D61727450125A056C6F63616CA673636F70657391AC7765622E6170702E6D617274');
INSERT INTO "metagate_events" VALUES(9,'9da20fad716f0c5ee1f3cca1',1.79870678768348550794e+09,21,5,X'84A56576656E74C4C612116368616E67655F6F76657272696464656E220C7765622E6170702E6D61727442160A0772656D6F766564120377686F2206737472696E6742150A05616464656412056F746865722A05696E7433324A0967726F75703A77656250155A056C6F63616C6A60546865206761746520776173206F76657272696464656E20666F722061206368616E676520746F207765622E6170702E6D6172742C20696E206D6F6465206261636B776172645F7472616E7369746976653A206265696E672072657469726564A7726561636865739183A7636F6C756D6E7391A377686FA56F776E656480A9696E6865726974656481A967726F75703A7765629192AD626F617264732E766973697473AE7765622E6170702E6576656E7473A56E616D656490A5747970657381A377686FA6737472696E67');
CREATE TABLE metagate_evidence (
	id INTEGER NOT NULL,
	asset BIGINT NOT NULL,
	data BLOB NOT NULL,
	PRIMARY KEY (id)
);
INSERT INTO "metagate_evidence" VALUES(1416683699567351690,3529671670248480840,X'97CB41DACD8598BF873E009090C090C2');
INSERT INTO "metagate_evidence" VALUES(2579318492954169159,4229142145805398532,X'97CB41DACD8598BF873E009090C090C2');
INSERT INTO "metagate_evidence" VALUES(3433568638507256390,4466881557712504804,X'97CB41DACD8598BF873E009090C090C2');
INSERT INTO "metagate_evidence" VALUES(5710547475385555781,7848823441969411999,X'97CB41DACD8598CDE5DBCF37050F137511BB889197CB41D98C6180000000AB6F70656E6C696E65616765D92431613663336437612D323832662D346164302D616631392D363238363161376536306663C0C0C282A96E616D657370616365A365746CA46E616D65A46C6F616490C090C2');
CREATE TABLE metagate_frequencies (
	asset INTEGER NOT NULL,
	name TEXT NOT NULL,
	seconds DOUBLE NOT NULL,
	PRIMARY KEY (asset)
);
INSERT INTO "metagate_frequencies" VALUES(7848823441969411999,'web.app.mart',86400.0);
CREATE TABLE metagate_head (
	id INTEGER NOT NULL,
	revision BIGINT NOT NULL,
	stamp BIGINT NOT NULL,
	PRIMARY KEY (id)
);
INSERT INTO "metagate_head" VALUES(1,30,8431090537267157887);
CREATE TABLE metagate_inbox (
	id INTEGER NOT NULL,
	count INTEGER NOT NULL,
	start BIGINT NOT NULL,
	size INTEGER NOT NULL,
	time DOUBLE NOT NULL,
	data BLOB NOT NULL,
	PRIMARY KEY (id)
);
INSERT INTO "metagate_inbox" VALUES(0,1,0,208,1.79870678859980463988e+09,X'78018D8D410AC2301045F12692AD06D2DA6A712B2E044517DD491793765222352D9A2A527A08F10CAE3C87F7B21344C4953064C8CC7F6FAEB74759A129B441C8F15E942914CF5ED0303CA1B1F1A54236EDB3D97AB559CEE3391BF6DF0BBD770B5FF8011721175E2CC4D4D5C0BD943CD4A6831BEA8B8C3432F4227F14441CBD68C203C8322EA5527C3296984234524A016B3B72574A471AD8E3B182D4DD425B909566243B83B6DAE434525DC21E896889D6A6AADD77DBB8F4C790C96F01FCA249C796B5FD0B76A6EFBB49FB0263526415');
CREATE TABLE metagate_leases (
	name TEXT NOT NULL,
	holder TEXT NOT NULL,
	expires DOUBLE NOT NULL,
	PRIMARY KEY (name)
);
INSERT INTO "metagate_leases" VALUES('example','a replica',1.79870678270107984542e+09);
CREATE TABLE metagate_lineage_facts (
	id INTEGER NOT NULL,
	subject BIGINT NOT NULL,
	reporters BIGINT NOT NULL,
	data BLOB NOT NULL,
	PRIMARY KEY (id)
);
INSERT INTO "metagate_lineage_facts" VALUES(820889857961735980,7848823441969411999,2,X'96AC7765622E6170702E6D617274C2A0A0A090');
INSERT INTO "metagate_lineage_facts" VALUES(1060438757793062243,3555709410543514360,2,X'96AD636C69656E74732E6C6F63616CC2A773657276696365A0A090');
INSERT INTO "metagate_lineage_facts" VALUES(1263338285341992635,3529671670248480840,1,X'96AD626F617264732E766973697473C2A0A0A090');
INSERT INTO "metagate_lineage_facts" VALUES(5026827191598440442,9004135866248807,1,X'96AD746F706963732E766973697473C3A5746F706963A0A090');
INSERT INTO "metagate_lineage_facts" VALUES(5591184655273611421,8962016536164988241,1,X'96AB746F706963732E64617973C3A5746F706963A0A090');
INSERT INTO "metagate_lineage_facts" VALUES(8283157599892014238,2485242443102431165,1,X'96AD6A6F62732E65746C2E6C6F6164C3A36A6F62A0A090');
INSERT INTO "metagate_lineage_facts" VALUES(8345420894174539056,4229142145805398532,1,X'96AE7765622E6170702E6576656E7473C2A0A0A090');
CREATE TABLE metagate_lineage_lookups (
	"key" BIGINT NOT NULL,
	reporter BIGINT NOT NULL,
	PRIMARY KEY ("key", reporter)
)
 WITHOUT ROWID

;
CREATE TABLE metagate_locations (
	asset INTEGER NOT NULL,
	"key" BIGINT NOT NULL,
	gone BOOLEAN NOT NULL,
	name TEXT NOT NULL,
	PRIMARY KEY (asset)
);
INSERT INTO "metagate_locations" VALUES(4229142145805398532,2552275476951556089,0,'web.app.events');
CREATE TABLE metagate_marks (
	name TEXT NOT NULL,
	value TEXT NOT NULL,
	PRIMARY KEY (name)
);
INSERT INTO "metagate_marks" VALUES('files','1ba0a03fe7b12deefbf5b23293e8aa2a');
INSERT INTO "metagate_marks" VALUES('teams','081452acf93fc0d6d3e896305e8d0529');
INSERT INTO "metagate_marks" VALUES('ingestion turn','1e96fe851500a536');
INSERT INTO "metagate_marks" VALUES('last dead letter','1');
INSERT INTO "metagate_marks" VALUES('lineage views',' 37050f137511bb88 11');
INSERT INTO "metagate_marks" VALUES('lineage locations',' 11');
INSERT INTO "metagate_marks" VALUES('propagation','{"setup":"91c6cc6d2b1e22af728f613dbe5d8388","position":[22,6203214660717565097],"edges":2,"assets":11,"swept":0,"sweep_end":0}');
INSERT INTO "metagate_marks" VALUES('events progress','["", 1, 21, 5]');
INSERT INTO "metagate_marks" VALUES('registry last id','2');
INSERT INTO "metagate_marks" VALUES('owners flagged','["group:people", "group:sales"]');
INSERT INTO "metagate_marks" VALUES('teams revalidated','5ed85b326ba3eb0dcdf73312e225118a');
CREATE TABLE metagate_offline_checks (
	sequence INTEGER NOT NULL,
	id TEXT NOT NULL,
	name TEXT NOT NULL,
	author TEXT NOT NULL,
	data BLOB NOT NULL,
	PRIMARY KEY (sequence)
);
INSERT INTO "metagate_offline_checks" VALUES(1,'00000000000000000000000000000000','web.app.mart','local',X'7801E3523020008478CA5393F4120B0AF472138B4AA45873F293137394D8381A36BE6F63D782D2463C1C8FD7DCB8C926B061DBCE1F4C56125C289A84388A52B352934B52539CAE30E29292124E4A4CCE2E4F2C4A892F294ACC2BCE2CC92C4BD5CA11E24CCECF2B2ECD4D2D2A96B2F52C5128CF2FCD4951484A554829CA2F28484D51C82F52284ACD4BCC4D4DD151482A2D51C82C06F213814A2A1592F281A615EB9565020D2BD65352F0CD2F4B55003215E0462AE4A7A5014514D2328B8A4BF48C4CB97851F40871A62416678085A438D38BF24B0BAC808161C4070B91D4B2D4BC926207460FC6044600535E6DC9');
CREATE TABLE metagate_registrations (
	deploy TEXT NOT NULL,
	asset BIGINT NOT NULL,
	name TEXT NOT NULL,
	kind TEXT NOT NULL,
	author TEXT NOT NULL,
	release TEXT NOT NULL,
	data BLOB NOT NULL,
	PRIMARY KEY (deploy, asset)
);
INSERT INTO "metagate_registrations" VALUES('site',3529671670248480840,'boards.visits','dashboard','','',X'0A1A0A0D626F617264732E766973697473120964617368626F61726412130A0C7765622E6170702E6D6172741A0377686F');
INSERT INTO "metagate_registrations" VALUES('site',4466881557712504804,'features.visits','ml_feature','','',X'0A3C0A0F66656174757265732E766973697473120A6D6C5F66656174757265DA010967726F75703A776562E201100A0E0A0677696E646F7712041A023764');
INSERT INTO "metagate_registrations" VALUES('site',4229142145805398532,'web.app.events','table','','',X'0A4B0A0E7765622E6170702E6576656E747312057461626C6532260A0776697369746F721206737472696E671A06737472696E67320B7069692E76697369746F72DA010967726F75703A776562');
CREATE TABLE metagate_reports (
	reporter INTEGER NOT NULL,
	sequence BIGINT NOT NULL,
	time DOUBLE NOT NULL,
	naming BIGINT NOT NULL,
	outcome BIGINT NOT NULL,
	facts BLOB NOT NULL,
	statement BLOB NOT NULL,
	PRIMARY KEY (reporter)
);
INSERT INTO "metagate_reports" VALUES(1954693243297270829,2,1.79870678701786708831e+09,3964591623212481416,6772147022175523734,X'929093CF73D0E4165A656D30CF0B6462F9FF87B72CCF72F3AFF37824049E',X'86A87265706F72746572BA6F70656E6C696E65616765206A6F6220332065746C206C6F6164A474696D65CB0000000000000000A36A6F6281A372656682A96E616D657370616365A365746CA46E616D65A46C6F6164A6696E707574739181A372656682A96E616D657370616365A86D65746167617465A46E616D65AE7765622E6170702E6576656E7473A76F7574707574739181A372656682A96E616D657370616365A86D65746167617465A46E616D65AC7765622E6170702E6D617274A56C696E6B739183A6736F7572636582A96E616D657370616365A86D65746167617465A46E616D65AE7765622E6170702E6576656E7473A674617267657482A96E616D657370616365A86D65746167617465A46E616D65AC7765622E6170702E6D617274A5666C6F77739193A776697369746F72A377686FA4636F7079');
INSERT INTO "metagate_reports" VALUES(3091960563099503361,4,1.7987067881829996109e+09,3964591623212481416,9118368942782093221,X'929092CF0EB76F6E884FDD63CF4D97E0D21332D09D',X'85A87265706F72746572D930726567697374727920383936323031363533363136343938383234312033353535373039343130353433353134333630A474696D65CB0000000000000000A6696E707574739182A372656682A96E616D657370616365A86D65746167617465A46E616D65AD636C69656E74732E6C6F63616CA46B696E64A773657276696365A76F7574707574739182A372656682A96E616D657370616365A86D65746167617465A46E616D65AB746F706963732E64617973A46B696E64A5746F706963A56C696E6B739183A6736F7572636582A96E616D657370616365A86D65746167617465A46E616D65AD636C69656E74732E6C6F63616CA674617267657482A96E616D657370616365A86D65746167617465A46E616D65AB746F706963732E64617973A46E6F7465D93C74686520736368656D6120726567697374727920646F6573206E6F742074656C6C207768696368206669656C6473206120636C69656E742075736573');
INSERT INTO "metagate_reports" VALUES(3709440489107050683,1,1.79870678698248839377e+09,3964591623212481416,534827386419990147,X'929092CF0B6462F9FF87B72CCF1188477A20F5E6BB',X'83A87265706F72746572BF726567697374726174696F6E207369746509626F617264732E766973697473A474696D65CB0000000000000000A56C696E6B739183A6736F7572636582A96E616D657370616365A86D65746167617465A46E616D65AC7765622E6170702E6D617274A674617267657482A96E616D657370616365A86D65746167617465A46E616D65AD626F617264732E766973697473A5666C6F77739193A377686FA0A8696E646972656374');
INSERT INTO "metagate_reports" VALUES(5209065846562627288,3,1.79870678804065513615e+09,3964591623212481416,2687527857481270733,X'929092CF0EB76F6E884FDD63CF45C2E0B28E7FDFFA',X'85A87265706F72746572D92D726567697374727920393030343133353836363234383830372033353535373039343130353433353134333630A474696D65CB0000000000000000A6696E707574739182A372656682A96E616D657370616365A86D65746167617465A46E616D65AD636C69656E74732E6C6F63616CA46B696E64A773657276696365A76F7574707574739182A372656682A96E616D657370616365A86D65746167617465A46E616D65AD746F706963732E766973697473A46B696E64A5746F706963A56C696E6B739183A6736F7572636582A96E616D657370616365A86D65746167617465A46E616D65AD636C69656E74732E6C6F63616CA674617267657482A96E616D657370616365A86D65746167617465A46E616D65AD746F706963732E766973697473A46E6F7465D93C74686520736368656D6120726567697374727920646F6573206E6F742074656C6C207768696368206669656C6473206120636C69656E742075736573');
CREATE TABLE metagate_runs (
	reporter INTEGER NOT NULL,
	data BLOB NOT NULL,
	PRIMARY KEY (reporter)
);
INSERT INTO "metagate_runs" VALUES(1954693243297270829,X'83A472756E739185A26964D92431613663336437612D323832662D346164302D616631392D363238363161376536306663A474696D65CB41D98C6180000000A86163636570746564CB41DACD8598C124BCA76F7574636F6D6502A47361696486A87265706F72746572BA6F70656E6C696E65616765206A6F6220332065746C206C6F6164A474696D65CB0000000000000000A36A6F6281A372656682A96E616D657370616365A365746CA46E616D65A46C6F6164A6696E707574739181A372656682A96E616D657370616365A86D65746167617465A46E616D65AE7765622E6170702E6576656E7473A76F7574707574739181A372656682A96E616D657370616365A86D65746167617465A46E616D65AC7765622E6170702E6D617274A56C696E6B739183A6736F7572636582A96E616D657370616365A86D65746167617465A46E616D65AE7765622E6170702E6576656E7473A674617267657482A96E616D657370616365A86D65746167617465A46E616D65AC7765622E6170702E6D617274A5666C6F77739193A776697369746F72A377686FA4636F7079A87265636F72646564CB41DACD8598C124BCA870726F67726573739196D92431613663336437612D323832662D346164302D616631392D363238363161376536306663CB0000000000000000CB41D98C6180000000CB0000000000000000C290');
CREATE TABLE metagate_schema_references (
	subject TEXT NOT NULL,
	number INTEGER NOT NULL,
	referrer BIGINT NOT NULL,
	PRIMARY KEY (subject, number, referrer)
);
INSERT INTO "metagate_schema_references" VALUES('visits-value',1,2);
CREATE TABLE metagate_schemas (
	id INTEGER NOT NULL,
	digest TEXT NOT NULL,
	guid TEXT NOT NULL,
	data BLOB NOT NULL,
	PRIMARY KEY (id)
);
INSERT INTO "metagate_schemas" VALUES(1,'e012c6cd5dc572bb2a015b1894d43cd3','68da2892-7fdb-ba63-8a30-ac94bacee7c1',X'85A474797065A44156524FA474657874D94F7B2274797065223A20227265636F7264222C20226E616D65223A20225669736974222C20226669656C6473223A205B7B226E616D65223A20226964222C202274797065223A20226C6F6E67227D5D7DA6646967657374D9206530313263366364356463353732626232613031356231383934643433636433A467756964D92436386461323839322D376664622D626136332D386133302D616339346261636565376331A57368617065C41332110A0269641205696E7436341A046C6F6E67');
INSERT INTO "metagate_schemas" VALUES(2,'6646757b86d78d1f492ab1b40edf3189','6f51ce15-441b-e826-0eb1-f4413438571a',X'86A474797065A44156524FA474657874D9517B2274797065223A20227265636F7264222C20226E616D65223A2022446179222C20226669656C6473223A205B7B226E616D65223A20226669727374222C202274797065223A20225669736974227D5D7DAA7265666572656E6365739183A46E616D65A55669736974A77375626A656374AC7669736974732D76616C7565A776657273696F6E01A6646967657374D9203636343637353762383664373864316634393261623162343065646633313839A467756964D92436663531636531352D343431622D653832362D306562312D663434313334333835373161A57368617065C42232200A05666972737412107374727563743C696420696E7436343E1A055669736974');
CREATE TABLE metagate_sightings (
	asset BIGINT NOT NULL,
	witness TEXT NOT NULL,
	data BLOB NOT NULL,
	PRIMARY KEY (asset, witness)
);
INSERT INTO "metagate_sightings" VALUES(1091843252239483058,'crawl',X'0A077765622E61707012096E616D6573706163653A0A61206461746162617365');
INSERT INTO "metagate_sightings" VALUES(7848823441969411999,'crawl',X'0A0C7765622E6170702E6D61727412057461626C65320D0A0377686F1206737472696E67');
INSERT INTO "metagate_sightings" VALUES(4229142145805398532,'crawl',X'0A0E7765622E6170702E6576656E747312057461626C65220F73333A2F2F7765622F6576656E7473320C0A0269641206737472696E6732110A0776697369746F721206737472696E6732110A07636F756E7472791206737472696E67');
INSERT INTO "metagate_sightings" VALUES(3529671670248480840,'registration site',X'0A0D626F617264732E766973697473120964617368626F61726452170A0F6D657461676174652E6465706C6F79120473697465');
INSERT INTO "metagate_sightings" VALUES(4466881557712504804,'registration site',X'0A0F66656174757265732E766973697473120A6D6C5F6665617475726552170A0F6D657461676174652E6465706C6F79120473697465DA010967726F75703A776562E201100A0E0A0677696E646F7712041A023764');
INSERT INTO "metagate_sightings" VALUES(4229142145805398532,'registration under a mount by site',X'0A0E7765622E6170702E6576656E747312057461626C6532260A0776697369746F721206737472696E671A06737472696E67320B7069692E76697369746F72DA010967726F75703A776562');
INSERT INTO "metagate_sightings" VALUES(7848823441969411999,'lineage',X'0A0C7765622E6170702E6D61727412057461626C65');
INSERT INTO "metagate_sightings" VALUES(3529671670248480840,'lineage',X'0A0D626F617264732E76697369747312057461626C65');
INSERT INTO "metagate_sightings" VALUES(4229142145805398532,'lineage',X'0A0E7765622E6170702E6576656E747312057461626C65');
INSERT INTO "metagate_sightings" VALUES(2485242443102431165,'lineage',X'0A0D6A6F62732E65746C2E6C6F616412036A6F62');
INSERT INTO "metagate_sightings" VALUES(9004135866248807,'registration',X'0A0D746F706963732E7669736974731205746F7069631A046176726F32110A0269641205696E7436341A046C6F6E67520E0A09736368656D615F696412013152170A077375626A656374120C7669736974732D76616C75659A010101');
INSERT INTO "metagate_sightings" VALUES(3555709410543514360,'lineage',X'0A0D636C69656E74732E6C6F63616C120773657276696365');
INSERT INTO "metagate_sightings" VALUES(9004135866248807,'lineage',X'0A0D746F706963732E7669736974731205746F706963');
INSERT INTO "metagate_sightings" VALUES(8962016536164988241,'registration',X'0A0B746F706963732E646179731205746F7069631A046176726F32200A05666972737412107374727563743C696420696E7436343E1A055669736974520E0A09736368656D615F696412013252150A077375626A656374120A646179732D76616C75659A010101');
INSERT INTO "metagate_sightings" VALUES(8962016536164988241,'lineage',X'0A0B746F706963732E646179731205746F706963');
CREATE TABLE metagate_subject_versions (
	subject TEXT NOT NULL,
	number INTEGER NOT NULL,
	id BIGINT NOT NULL,
	deleted BOOLEAN NOT NULL,
	PRIMARY KEY (subject, number)
);
INSERT INTO "metagate_subject_versions" VALUES('visits-value',1,1,0);
INSERT INTO "metagate_subject_versions" VALUES('days-value',1,2,0);
CREATE TABLE metagate_subjects (
	name TEXT NOT NULL,
	asset TEXT NOT NULL,
	owner TEXT NOT NULL,
	compatibility TEXT NOT NULL,
	mode TEXT NOT NULL,
	PRIMARY KEY (name)
);
INSERT INTO "metagate_subjects" VALUES('visits-value','topics.visits','administrators','','');
INSERT INTO "metagate_subjects" VALUES('days-value','topics.days','administrators','','');
CREATE TABLE metagate_team_lists (
	source TEXT NOT NULL,
	data BLOB NOT NULL,
	PRIMARY KEY (source)
);
INSERT INTO "metagate_team_lists" VALUES('file',X'5B7B226E616D65223A2273697465227D2C7B226E616D65223A22776562222C22636F6E74616374223A2223776562227D5D');
INSERT INTO "metagate_team_lists" VALUES('reorganized',X'5B7B226E616D65223A2273697465222C22737563636573736F72223A22776562227D5D');
CREATE TABLE metagate_topic_clients (
	topic BIGINT NOT NULL,
	client BIGINT NOT NULL,
	name TEXT NOT NULL,
	produces BOOLEAN NOT NULL,
	owner TEXT NOT NULL,
	topic_name TEXT NOT NULL,
	PRIMARY KEY (topic, client)
);
INSERT INTO "metagate_topic_clients" VALUES(9004135866248807,3555709410543514360,'clients.local',1,'','topics.visits');
INSERT INTO "metagate_topic_clients" VALUES(8962016536164988241,3555709410543514360,'clients.local',1,'','topics.days');
CREATE TABLE metagate_usage (
	asset INTEGER NOT NULL,
	name TEXT NOT NULL,
	score DOUBLE NOT NULL,
	time DOUBLE NOT NULL,
	PRIMARY KEY (asset)
);
INSERT INTO "metagate_usage" VALUES(7848823441969411999,'web.app.mart',3.0,1.79870678791541910171e+09);
CREATE TABLE metagate_version (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT metagate_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "metagate_version" VALUES('3');
CREATE TABLE metagate_versions (
	sequence INTEGER NOT NULL,
	asset BIGINT NOT NULL,
	number INTEGER NOT NULL,
	time DOUBLE NOT NULL,
	shape TEXT NOT NULL,
	data BLOB NOT NULL,
	PRIMARY KEY (sequence)
);
INSERT INTO "metagate_versions" VALUES(1,4229142145805398532,1,1.79870678631056761737e+09,'d78145b3a213cf746aedcb2e951674e5',X'0A0E7765622E6170702E6576656E747312057461626C65320C0A0269641206737472696E6732110A0776697369746F721206737472696E67');
INSERT INTO "metagate_versions" VALUES(2,7848823441969411999,1,1.79870678631056761737e+09,'095722f3b84cbbfba46c6457b81e9598',X'0A0C7765622E6170702E6D61727412057461626C65320D0A0377686F1206737472696E67');
INSERT INTO "metagate_versions" VALUES(3,4229142145805398532,2,1.79870678683846783635e+09,'9516ec7414552a5835fcf9dc5bc43468',X'0A0E7765622E6170702E6576656E747312057461626C65220F73333A2F2F7765622F6576656E7473320C0A0269641206737472696E6732110A0776697369746F721206737472696E6732110A07636F756E7472791206737472696E67');
INSERT INTO "metagate_versions" VALUES(4,3529671670248480840,1,1.79870678697781586643e+09,'1391876e63685b7da0e6a923dc6c4c10',X'0A0D626F617264732E766973697473120964617368626F61726452170A0F6D657461676174652E6465706C6F79120473697465');
INSERT INTO "metagate_versions" VALUES(5,4466881557712504804,1,1.79870678697781586643e+09,'1391876e63685b7da0e6a923dc6c4c10',X'0A0F66656174757265732E766973697473120A6D6C5F6665617475726552170A0F6D657461676174652E6465706C6F79120473697465DA010967726F75703A776562E201100A0E0A0677696E646F7712041A023764');
INSERT INTO "metagate_versions" VALUES(6,9004135866248807,1,1.79870678802879738807e+09,'130f7fb998d14e899a9a33a751c5e4d0',X'0A0D746F706963732E7669736974731205746F7069631A046176726F32110A0269641205696E7436341A046C6F6E6752170A077375626A656374120C7669736974732D76616C7565520E0A09736368656D615F69641201319A010101');
INSERT INTO "metagate_versions" VALUES(7,8962016536164988241,1,1.79870678817628955846e+09,'0e5576aa4eb60e50ca2d6a007b0a53c6',X'0A0B746F706963732E646179731205746F7069631A046176726F32200A05666972737412107374727563743C696420696E7436343E1A05566973697452150A077375626A656374120A646179732D76616C7565520E0A09736368656D615F69641201329A010101');
CREATE INDEX ix_metagate_changes_once ON metagate_changes (once);
CREATE INDEX ix_metagate_assets_key ON metagate_assets ("key");
CREATE INDEX ix_metagate_assets_sequence ON metagate_assets (sequence);
CREATE INDEX ix_metagate_crawled_parent ON metagate_crawled (parent, id);
CREATE INDEX ix_metagate_crawled_mount ON metagate_crawled (mount, id);
CREATE INDEX ix_metagate_edges_target ON metagate_edges (target);
CREATE INDEX ix_metagate_edges_noted ON metagate_edges (target, source, note) WHERE note <> '';
CREATE INDEX ix_metagate_edges_source ON metagate_edges (source, target);
CREATE INDEX ix_metagate_edges_reporter ON metagate_edges (reporter);
CREATE INDEX ix_metagate_events_token ON metagate_events (token);
CREATE INDEX ix_metagate_lineage_facts_subject ON metagate_lineage_facts (subject);
CREATE INDEX ix_metagate_lineage_lookups_reporter ON metagate_lineage_lookups (reporter);
CREATE INDEX ix_metagate_locations_key ON metagate_locations ("key");
CREATE INDEX ix_metagate_registrations_kind ON metagate_registrations (kind);
CREATE INDEX ix_metagate_registrations_asset ON metagate_registrations (asset);
CREATE INDEX ix_metagate_reports_naming ON metagate_reports (naming);
CREATE INDEX ix_metagate_reports_sequence ON metagate_reports (sequence);
CREATE INDEX ix_metagate_usage_time ON metagate_usage (time);
CREATE UNIQUE INDEX ix_metagate_versions_asset ON metagate_versions (asset, number);
CREATE INDEX ix_metagate_definitions_key ON metagate_definitions ("key", asset, column_key, version);
CREATE INDEX ix_metagate_evidence_asset ON metagate_evidence (asset);
CREATE UNIQUE INDEX ix_metagate_offline_checks_id ON metagate_offline_checks (id);
CREATE INDEX ix_metagate_schema_references_referrer ON metagate_schema_references (referrer);
CREATE INDEX ix_metagate_schemas_guid ON metagate_schemas (guid);
CREATE INDEX ix_metagate_schemas_digest ON metagate_schemas (digest);
CREATE INDEX ix_metagate_subject_versions_id ON metagate_subject_versions (id);
COMMIT;
