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
INSERT INTO "metagate_assets" VALUES(1091843252239483058,'web.app','namespace','','crawl',1,'web.app');
INSERT INTO "metagate_assets" VALUES(2485242443102431165,'jobs.etl.load','job','','lineage',11,'jobs.etl.load');
INSERT INTO "metagate_assets" VALUES(3529671670248480840,'boards.visits','dashboard','','registration',9,'boards.visits');
INSERT INTO "metagate_assets" VALUES(4229142145805398532,'web.app.events','table','group:web','crawl',10,'web.app.events');
INSERT INTO "metagate_assets" VALUES(4466881557712504804,'features.visits','ml_feature','','registration',6,'features.visits');
INSERT INTO "metagate_assets" VALUES(7848823441969411999,'web.app.mart','table','','crawl',8,'web.app.mart');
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
INSERT INTO "metagate_changes" VALUES(1,2724975479016671869,1.79851702408720874786e+09,'load_files','','metagate','','','',5,1084);
INSERT INTO "metagate_changes" VALUES(2,6176732934561199016,1.79851702424024271964e+09,'put_rules','lake','local','','f6dbda292e0ff85d-1','dce3c8637c811deedb5a75fc79380d51',5,1388);
INSERT INTO "metagate_changes" VALUES(3,4527704619411409254,1.79851702428142285351e+09,'annotate','lake.sales.orders','local','','f6dbda292e0ff85d-2','',1,486);
INSERT INTO "metagate_changes" VALUES(4,8238886529280458098,1.79851702429955577844e+09,'annotate','lake.sales.orders','local','','f6dbda292e0ff85d-3','',1,353);
INSERT INTO "metagate_changes" VALUES(5,1113559577943298157,1.79851702431105661388e+09,'set_tags','lake.sales.orders','local','cy','f6dbda292e0ff85d-4','',1,443);
INSERT INTO "metagate_changes" VALUES(6,6597146697422528760,1.798517024330634594e+09,'delete_rule','lake.sales.orders','local','','f6dbda292e0ff85d-5','',1,361);
INSERT INTO "metagate_changes" VALUES(7,5201465548443152929,1.79851702439653253562e+09,'invalidate','','local','','f6dbda292e0ff85d-6','',0,133);
INSERT INTO "metagate_changes" VALUES(8,3180765157683916607,1.79851702463334417337e+09,'import_tags','lake','metagate','','','',2,488);
INSERT INTO "metagate_changes" VALUES(9,4090513146368591917,1.79851702464442586896e+09,'scan_links','aws','metagate','','','',2,579);
INSERT INTO "metagate_changes" VALUES(10,4930235205261661547,1.79851702680701088909e+09,'load_files','','metagate','','','',4,833);
INSERT INTO "metagate_changes" VALUES(11,5859503966597574165,1.79851702717685794832e+09,'crawl','web','metagate','','','',0,116);
INSERT INTO "metagate_changes" VALUES(12,367734916206986557,1.79851702741639685634e+09,'crawl','web','metagate','','','',0,116);
INSERT INTO "metagate_changes" VALUES(13,7752335220804454301,1.79851702746764636042e+09,'put_kind','ml_feature','local','','7bc0f2aecd23e042-13','',1,373);
INSERT INTO "metagate_changes" VALUES(14,1013743806586962419,1.79851702749809885025e+09,'register','site','local','','7bc0f2aecd23e042-14','',2,549);
INSERT INTO "metagate_changes" VALUES(15,5835327528073907447,1.79851702789398550986e+09,'propagate_tags','','metagate','','','',1,400);
INSERT INTO "metagate_changes" VALUES(16,5561179577036765778,1.79851702798395442963e+09,'set_tags','web.app.mart','local','','7bc0f2aecd23e042-26','',1,334);
INSERT INTO "metagate_changes" VALUES(17,8528668179758093475,1.79851702821395945551e+09,'sample_values','web','metagate','','','',1,336);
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
INSERT INTO "metagate_crawled" VALUES(1091843252239483058,2900323323874560826,'web','web.app','namespace','daeee73310c234687546e8bf',2,1.79851702710182476041e+09);
INSERT INTO "metagate_crawled" VALUES(4229142145805398532,1091843252239483058,'web','web.app.events','table','d767fd5afb3faaa920d32a15',2,1.79851702737905073167e+09);
INSERT INTO "metagate_crawled" VALUES(7848823441969411999,1091843252239483058,'web','web.app.mart','table','7365485d6a595f415b107f95',2,1.7985170271613833904e+09);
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
INSERT INTO "metagate_crawls" VALUES('web',2,0,2,12,1.79851702741778087619e+09,'19da0816d60875a21548560523be9414','{"state":"complete","start_time":1798517027.3244631,"answering":2,"read":3,"expected":3,"changed":1,"dropped":0,"problems":[],"place":null,"read_by_then":0,"problems_by_then":[]}','');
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
INSERT INTO "metagate_dead_letters" VALUES(1,181,1.79851702758181047434e+09,'openlineage','local','the name ''a..b'' has an empty segment',X'78014D8D510B823010C7BF8AECB5269B4E6ABE860F41510FBE850F53CF30721B398310BF7BBB51111C77ECEEFFFB6D26F004EDCA9705924764773A9E0F45599075F439F44338242C11946594F192B13CD42A744C3E26EDE119E7BE458D94DB8C83D850C9534E85929C2AF02DE5499D89B6E9580264F1E4CDD481D46A80D1AA26FC05EE8E56DCA1CC9A7E341A379D0FB8118105E15EDB293C2F7308FF04033875550EFE2D2A8E6BB2541E3393FB72D5F2065EC94945');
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
INSERT INTO "metagate_edits" VALUES(13,0,'asset_kind','ml_feature',NULL,'{"name":"ml_feature","definition":{"name":"ml_feature","attributes":[{"name":"window","type":"string","required":true}]}}');
INSERT INTO "metagate_edits" VALUES(14,0,'registered_tags','web.app.events	visitor	19e4daaff8dc',NULL,'{"name":"web.app.events","column":"visitor","deploy":"site","tags":["pii.visitor"]}');
INSERT INTO "metagate_edits" VALUES(14,1,'declared','web.app.events	67011c1f0b5c',NULL,'{"name":"web.app.events","deploy":"site","asset":"2gEJZ3JvdXA6d2Vi"}');
INSERT INTO "metagate_edits" VALUES(15,0,'propagated_tags','web.app.mart	who	a6f76803649e',NULL,'{"name":"web.app.mart","column":"who","arrivals":[["pii.visitor","web.app.events","visitor"]],"sources":[["pii.visitor","web.app.events","visitor"]]}');
INSERT INTO "metagate_edits" VALUES(16,0,'annotation','web.app.mart	who	a6f76803649e',NULL,'{"name":"web.app.mart","column":"who","stopped":["pii.card"]}');
INSERT INTO "metagate_edits" VALUES(17,0,'sampled_tags','web.app.mart	who	a6f76803649e',NULL,'{"name":"web.app.mart","column":"who","tags":["sampled"],"dismissed":["pii.phone"]}');
CREATE TABLE metagate_entries (
	kind TEXT NOT NULL,
	"key" TEXT NOT NULL,
	value TEXT NOT NULL,
	version BIGINT NOT NULL,
	author TEXT NOT NULL,
	time DOUBLE NOT NULL,
	PRIMARY KEY (kind, "key")
);
INSERT INTO "metagate_entries" VALUES('file_rule','owners','{"id":"owners","effect":"allow","principals":["owner"],"actions":["*"]}',1,'metagate',1.79851702408720874786e+09);
INSERT INTO "metagate_entries" VALUES('file_rule','hide-pii','{"id":"hide-pii","effect":"mask","principals":["*"],"tag":"pii","except":["group:privacy"],"mask":"hash"}',1,'metagate',1.79851702408720874786e+09);
INSERT INTO "metagate_entries" VALUES('file_tags','lake.sales.orders	c3ee2c720c06e9d28d960271d28e473a','{"resource":"lake.sales.orders","tags":["pii.card"],"column":"card"}',1,'metagate',1.79851702408720874786e+09);
INSERT INTO "metagate_entries" VALUES('file_classifier','633dcc20150179a60ca706d996a3d1cd','{"tag":"pii.email","columns":["*email*"]}',1,'metagate',1.79851702408720874786e+09);
INSERT INTO "metagate_entries" VALUES('file_owner','lake.hr	cf842fd39864fbc48c4d5f4c19e83a7a','{"resource":"lake.hr","owner":"group:people"}',1,'metagate',1.79851702408720874786e+09);
INSERT INTO "metagate_entries" VALUES('rule','ada','{"id":"ada","effect":"allow","principals":["user:ada"],"actions":["select"],"resource":"lake.sales.orders","where":"region = ''EU''","description":"Nur für die EU; it''s 100% \\ regional"}',2,'local',1.79851702424024271964e+09);
INSERT INTO "metagate_entries" VALUES('rule','no-cost','{"id":"no-cost","effect":"deny","principals":["*"],"actions":["select"],"resource":"lake.sales.order*","columns":["cost"],"except":["group:finance"],"override":true,"expires":"2999-01-01T00:00:00Z"}',2,'local',1.79851702424024271964e+09);
INSERT INTO "metagate_entries" VALUES('rule','secrets','{"id":"secrets","effect":"mask","principals":["*"],"resource":"lake","tag":"secret","mask":"nullify"}',2,'local',1.79851702424024271964e+09);
INSERT INTO "metagate_entries" VALUES('rule','open','{"id":"open","effect":"filter","principals":["user:ada"],"resource":"lake.sales.orders","where":"id > 0"}',2,'local',1.79851702424024271964e+09);
INSERT INTO "metagate_entries" VALUES('annotation','lake.sales.orders		f228a48f5f4a','{"name":"lake.sales.orders","owner":"group:sales","description":"One row for each order","domain":"sales","sla":"fresh by 06:00 UTC","on_call":"sales-pager","retention":"7 years","certification":"certified"}',3,'local',1.79851702428142285351e+09);
INSERT INTO "metagate_entries" VALUES('annotation','lake.sales.orders	note	eba93f8ddddb','{"name":"lake.sales.orders","column":"note","tags":["secret"],"description":"Free text"}',5,'cy',1.79851702431105661388e+09);
INSERT INTO "metagate_entries" VALUES('source_tags','lake.sales.orders	phone	14887b60d069','{"name":"lake.sales.orders","column":"phone","tags":["pii.phone"],"kept":["legacy"]}',8,'metagate',1.79851702463334417337e+09);
INSERT INTO "metagate_entries" VALUES('import','lake','{"mount":"lake","unread":["lake.locked"]}',8,'metagate',1.79851702463334417337e+09);
INSERT INTO "metagate_entries" VALUES('link','aws.shared.orders	3d0c0e3e68c23e1b4a48cd4a13848133','{"name":"aws.shared.orders","database":"sales","table":"orders","catalog_id":"444455556666","region":"us-east-1"}',9,'metagate',1.79851702464442586896e+09);
INSERT INTO "metagate_entries" VALUES('catalog','aws','{"mount":"aws","source":"0123456789abcdef","catalog_id":"111122223333","region":"eu-west-1"}',9,'metagate',1.79851702464442586896e+09);
INSERT INTO "metagate_entries" VALUES('file_rule','all','{"id":"all","effect":"allow","principals":["*"],"actions":["select"],"resource":"web"}',10,'metagate',1.79851702680701088909e+09);
INSERT INTO "metagate_entries" VALUES('file_rule','hide','{"id":"hide","effect":"mask","principals":["*"],"resource":"web","tag":"pii","mask":"hash"}',10,'metagate',1.79851702680701088909e+09);
INSERT INTO "metagate_entries" VALUES('file_classifier','ddb00a8f3d85efdf868e2a6448dedee5','{"tag":"pii.iban","columns":["iban"],"builtin":"iban"}',10,'metagate',1.79851702680701088909e+09);
INSERT INTO "metagate_entries" VALUES('file_propagation','c22e547754a5271668c92a9233687f5d','{"tag":"pii"}',10,'metagate',1.79851702680701088909e+09);
INSERT INTO "metagate_entries" VALUES('asset_kind','ml_feature','{"name":"ml_feature","definition":{"name":"ml_feature","attributes":[{"name":"window","type":"string","required":true}]}}',13,'local',1.79851702746764636042e+09);
INSERT INTO "metagate_entries" VALUES('registered_tags','web.app.events	visitor	19e4daaff8dc','{"name":"web.app.events","column":"visitor","deploy":"site","tags":["pii.visitor"]}',14,'local',1.79851702749809885025e+09);
INSERT INTO "metagate_entries" VALUES('declared','web.app.events	67011c1f0b5c','{"name":"web.app.events","deploy":"site","asset":"2gEJZ3JvdXA6d2Vi"}',14,'local',1.79851702749809885025e+09);
INSERT INTO "metagate_entries" VALUES('propagated_tags','web.app.mart	who	a6f76803649e','{"name":"web.app.mart","column":"who","arrivals":[["pii.visitor","web.app.events","visitor"]],"sources":[["pii.visitor","web.app.events","visitor"]]}',15,'metagate',1.79851702789398550986e+09);
INSERT INTO "metagate_entries" VALUES('annotation','web.app.mart	who	a6f76803649e','{"name":"web.app.mart","column":"who","stopped":["pii.card"]}',16,'local',1.79851702798395442963e+09);
INSERT INTO "metagate_entries" VALUES('sampled_tags','web.app.mart	who	a6f76803649e','{"name":"web.app.mart","column":"who","tags":["sampled"],"dismissed":["pii.phone"]}',17,'metagate',1.79851702821395945551e+09);
CREATE TABLE metagate_events (
	sequence INTEGER NOT NULL,
	token TEXT NOT NULL,
	time DOUBLE NOT NULL,
	revision BIGINT NOT NULL,
	version BIGINT NOT NULL,
	data BLOB NOT NULL,
	PRIMARY KEY (sequence)
);
INSERT INTO "metagate_events" VALUES(1,'aaaefdda1cefc1f2f4203275',1.79851702597338604927e+09,9,0,X'');
INSERT INTO "metagate_events" VALUES(2,'37a3d11a78569ea578295dbe',1.79851702680701088909e+09,10,0,X'82A56576656E74C41C120E706F6C6963795F6368616E676564500A5A086D65746167617465A673636F70657392A0A3776562');
INSERT INTO "metagate_events" VALUES(3,'3a5f4363f57d3f08534753b2',1.79851702741068744662e+09,11,3,X'83A56576656E74C43C120E736368656D615F6368616E676564220E7765622E6170702E6576656E7473380242180A0561646465641207636F756E7472792A06737472696E67A7736368656D6173920103A77265616368657390');
INSERT INTO "metagate_events" VALUES(4,'3c6d87af069cb2776ade7f52',1.79851702749809885025e+09,14,3,X'82A56576656E74C43A12097461675F6164646564220E7765622E6170702E6576656E74732A0776697369746F72320B7069692E76697369746F72500E5A056C6F63616CAB636F6C756D6E5F74797065A6737472696E67');
INSERT INTO "metagate_events" VALUES(5,'61fc93516bffed0f17650aa4',1.79851702789398550986e+09,15,5,X'82A56576656E74C43712097461675F6164646564220C7765622E6170702E6D6172742A0377686F320B7069692E76697369746F72500F5A086D65746167617465AB636F6C756D6E5F74797065A6737472696E67');
CREATE TABLE metagate_head (
	id INTEGER NOT NULL,
	revision BIGINT NOT NULL,
	stamp BIGINT NOT NULL,
	PRIMARY KEY (id)
);
INSERT INTO "metagate_head" VALUES(1,17,8528668179758093475);
CREATE TABLE metagate_inbox (
	id INTEGER NOT NULL,
	count INTEGER NOT NULL,
	start BIGINT NOT NULL,
	size INTEGER NOT NULL,
	time DOUBLE NOT NULL,
	data BLOB NOT NULL,
	PRIMARY KEY (id)
);
INSERT INTO "metagate_inbox" VALUES(0,1,0,206,1.79851702821799850468e+09,X'78018D8DC10AC2300C86F14D46AF5A88753AF52A1E04450FBB8987CC655299DD709D22630F213E83279FC3F7722922E249080D4DFEEFCBF5F6C87232A936843BBAA7D916D367CBAF049DC8D8F09293187B62B25CACE6D3702A3ADE7BA10F6EA140F912FA12BA21C0D855DBBD9C3C96A6812BEEB398353D5291220C24C4C140FA010C240E0325415194E008873EA0A81B729F458E3478A022C7ADBB4536652BCF5876466DB5D9F1286912B660A2665A9BBC74DF75E5D21F431C7D0BF017DD346C56DABF6067FABEBBA95FA2C96312');
CREATE TABLE metagate_leases (
	name TEXT NOT NULL,
	holder TEXT NOT NULL,
	expires DOUBLE NOT NULL,
	PRIMARY KEY (name)
);
INSERT INTO "metagate_leases" VALUES('example','a replica',1.79851702464813446996e+09);
CREATE TABLE metagate_lineage_facts (
	id INTEGER NOT NULL,
	subject BIGINT NOT NULL,
	reporters BIGINT NOT NULL,
	data BLOB NOT NULL,
	PRIMARY KEY (id)
);
INSERT INTO "metagate_lineage_facts" VALUES(820889857961735980,7848823441969411999,2,X'96AC7765622E6170702E6D617274C2A0A0A090');
INSERT INTO "metagate_lineage_facts" VALUES(1263338285341992635,3529671670248480840,1,X'96AD626F617264732E766973697473C2A0A0A090');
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
INSERT INTO "metagate_marks" VALUES('lineage locations',' 9');
INSERT INTO "metagate_marks" VALUES('lineage views',' 37050f137511bb88 9');
INSERT INTO "metagate_marks" VALUES('ingestion turn','4176130264a9b2fe');
INSERT INTO "metagate_marks" VALUES('last dead letter','1');
INSERT INTO "metagate_marks" VALUES('events progress','["", 1, 15, 5]');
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
INSERT INTO "metagate_registrations" VALUES('site',4466881557712504804,'features.visits','ml_feature','','',X'0A300A0F66656174757265732E766973697473120A6D6C5F66656174757265E201100A0E0A0677696E646F7712041A023764');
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
INSERT INTO "metagate_reports" VALUES(1954693243297270829,2,1.79851702754984951022e+09,3964591623212481416,6772147022175523734,X'929093CF73D0E4165A656D30CF0B6462F9FF87B72CCF72F3AFF37824049E',X'86A87265706F72746572BA6F70656E6C696E65616765206A6F6220332065746C206C6F6164A474696D65CB0000000000000000A36A6F6281A372656682A96E616D657370616365A365746CA46E616D65A46C6F6164A6696E707574739181A372656682A96E616D657370616365A86D65746167617465A46E616D65AE7765622E6170702E6576656E7473A76F7574707574739181A372656682A96E616D657370616365A86D65746167617465A46E616D65AC7765622E6170702E6D617274A56C696E6B739183A6736F7572636582A96E616D657370616365A86D65746167617465A46E616D65AE7765622E6170702E6576656E7473A674617267657482A96E616D657370616365A86D65746167617465A46E616D65AC7765622E6170702E6D617274A5666C6F77739193A776697369746F72A377686FA4636F7079');
INSERT INTO "metagate_reports" VALUES(3709440489107050683,1,1.79851702752247810364e+09,3964591623212481416,534827386419990147,X'929092CF0B6462F9FF87B72CCF1188477A20F5E6BB',X'83A87265706F72746572BF726567697374726174696F6E207369746509626F617264732E766973697473A474696D65CB0000000000000000A56C696E6B739183A6736F7572636582A96E616D657370616365A86D65746167617465A46E616D65AC7765622E6170702E6D617274A674617267657482A96E616D657370616365A86D65746167617465A46E616D65AD626F617264732E766973697473A5666C6F77739193A377686FA0A8696E646972656374');
CREATE TABLE metagate_runs (
	reporter INTEGER NOT NULL,
	data BLOB NOT NULL,
	PRIMARY KEY (reporter)
);
INSERT INTO "metagate_runs" VALUES(1954693243297270829,X'82A472756E739185A26964D92432646366313461302D643232652D343539662D613433362D613636376535336532343636A474696D65CB41D98C6180000000A86163636570746564CB41DACCCC48E330BCA76F7574636F6D6502A47361696486A87265706F72746572BA6F70656E6C696E65616765206A6F6220332065746C206C6F6164A474696D65CB0000000000000000A36A6F6281A372656682A96E616D657370616365A365746CA46E616D65A46C6F6164A6696E707574739181A372656682A96E616D657370616365A86D65746167617465A46E616D65AE7765622E6170702E6576656E7473A76F7574707574739181A372656682A96E616D657370616365A86D65746167617465A46E616D65AC7765622E6170702E6D617274A56C696E6B739183A6736F7572636582A96E616D657370616365A86D65746167617465A46E616D65AE7765622E6170702E6576656E7473A674617267657482A96E616D657370616365A86D65746167617465A46E616D65AC7765622E6170702E6D617274A5666C6F77739193A776697369746F72A377686FA4636F7079A87265636F72646564CB41DACCCC48E330BC');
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
INSERT INTO "metagate_sightings" VALUES(4466881557712504804,'registration site',X'0A0F66656174757265732E766973697473120A6D6C5F6665617475726552170A0F6D657461676174652E6465706C6F79120473697465E201100A0E0A0677696E646F7712041A023764');
INSERT INTO "metagate_sightings" VALUES(4229142145805398532,'registration under a mount by site',X'0A0E7765622E6170702E6576656E747312057461626C6532260A0776697369746F721206737472696E671A06737472696E67320B7069692E76697369746F72DA010967726F75703A776562');
INSERT INTO "metagate_sightings" VALUES(7848823441969411999,'lineage',X'0A0C7765622E6170702E6D61727412057461626C65');
INSERT INTO "metagate_sightings" VALUES(3529671670248480840,'lineage',X'0A0D626F617264732E76697369747312057461626C65');
INSERT INTO "metagate_sightings" VALUES(4229142145805398532,'lineage',X'0A0E7765622E6170702E6576656E747312057461626C65');
INSERT INTO "metagate_sightings" VALUES(2485242443102431165,'lineage',X'0A0D6A6F62732E65746C2E6C6F616412036A6F62');
CREATE TABLE metagate_usage (
	asset INTEGER NOT NULL,
	name TEXT NOT NULL,
	score DOUBLE NOT NULL,
	time DOUBLE NOT NULL,
	PRIMARY KEY (asset)
);
CREATE TABLE metagate_version (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT metagate_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "metagate_version" VALUES('2');
CREATE TABLE metagate_versions (
	sequence INTEGER NOT NULL,
	asset BIGINT NOT NULL,
	number INTEGER NOT NULL,
	time DOUBLE NOT NULL,
	shape TEXT NOT NULL,
	data BLOB NOT NULL,
	PRIMARY KEY (sequence)
);
INSERT INTO "metagate_versions" VALUES(1,4229142145805398532,1,1.7985170271685373783e+09,'d78145b3a213cf746aedcb2e951674e5',X'0A0E7765622E6170702E6576656E747312057461626C65320C0A0269641206737472696E6732110A0776697369746F721206737472696E67');
INSERT INTO "metagate_versions" VALUES(2,7848823441969411999,1,1.7985170271685373783e+09,'095722f3b84cbbfba46c6457b81e9598',X'0A0C7765622E6170702E6D61727412057461626C65320D0A0377686F1206737472696E67');
INSERT INTO "metagate_versions" VALUES(3,4229142145805398532,2,1.79851702741068744662e+09,'9516ec7414552a5835fcf9dc5bc43468',X'0A0E7765622E6170702E6576656E747312057461626C65220F73333A2F2F7765622F6576656E7473320C0A0269641206737472696E6732110A0776697369746F721206737472696E6732110A07636F756E7472791206737472696E67');
INSERT INTO "metagate_versions" VALUES(4,3529671670248480840,1,1798517027.51087,'1391876e63685b7da0e6a923dc6c4c10',X'0A0D626F617264732E766973697473120964617368626F61726452170A0F6D657461676174652E6465706C6F79120473697465');
INSERT INTO "metagate_versions" VALUES(5,4466881557712504804,1,1798517027.51087,'1391876e63685b7da0e6a923dc6c4c10',X'0A0F66656174757265732E766973697473120A6D6C5F6665617475726552170A0F6D657461676174652E6465706C6F79120473697465E201100A0E0A0677696E646F7712041A023764');
CREATE INDEX ix_metagate_changes_once ON metagate_changes (once);
CREATE INDEX ix_metagate_assets_key ON metagate_assets ("key");
CREATE INDEX ix_metagate_assets_sequence ON metagate_assets (sequence);
CREATE INDEX ix_metagate_crawled_mount ON metagate_crawled (mount, id);
CREATE INDEX ix_metagate_crawled_parent ON metagate_crawled (parent, id);
CREATE INDEX ix_metagate_edges_reporter ON metagate_edges (reporter);
CREATE INDEX ix_metagate_edges_noted ON metagate_edges (target, source, note);
CREATE INDEX ix_metagate_edges_target ON metagate_edges (target);
CREATE INDEX ix_metagate_events_token ON metagate_events (token);
CREATE INDEX ix_metagate_lineage_facts_subject ON metagate_lineage_facts (subject);
CREATE INDEX ix_metagate_lineage_lookups_reporter ON metagate_lineage_lookups (reporter);
CREATE INDEX ix_metagate_locations_key ON metagate_locations ("key");
CREATE INDEX ix_metagate_registrations_asset ON metagate_registrations (asset);
CREATE INDEX ix_metagate_registrations_kind ON metagate_registrations (kind);
CREATE INDEX ix_metagate_reports_naming ON metagate_reports (naming);
CREATE INDEX ix_metagate_reports_sequence ON metagate_reports (sequence);
CREATE INDEX ix_metagate_usage_time ON metagate_usage (time);
CREATE UNIQUE INDEX ix_metagate_versions_asset ON metagate_versions (asset, number);
COMMIT;
