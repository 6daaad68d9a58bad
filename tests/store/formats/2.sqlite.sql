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
INSERT INTO "metagate_changes" VALUES(1,7707870757441353411,1.79870420239752960202e+09,'load_files','','metagate','','','',5,1084);
INSERT INTO "metagate_changes" VALUES(2,826625710846169365,1.79870420253041219706e+09,'put_rules','lake','local','','92738dab89970456-1','dce3c8637c811deedb5a75fc79380d51',5,1388);
INSERT INTO "metagate_changes" VALUES(3,4020489099318953748,1.79870420254759502418e+09,'annotate','lake.sales.orders','local','','92738dab89970456-2','',1,486);
INSERT INTO "metagate_changes" VALUES(4,5241241501706713418,1.79870420255467700952e+09,'annotate','lake.sales.orders','local','','92738dab89970456-3','',1,353);
INSERT INTO "metagate_changes" VALUES(5,8064484815322363845,1.79870420256124567987e+09,'set_tags','lake.sales.orders','local','cy','92738dab89970456-4','',1,443);
INSERT INTO "metagate_changes" VALUES(6,6534514443243627414,1.79870420256974840158e+09,'delete_rule','lake.sales.orders','local','','92738dab89970456-5','',1,361);
INSERT INTO "metagate_changes" VALUES(7,7348616111034569733,1.79870420257655763631e+09,'invalidate','','local','','92738dab89970456-6','',0,133);
INSERT INTO "metagate_changes" VALUES(8,8352051626604362042,1.79870420270176959039e+09,'import_tags','lake','metagate','','','',2,488);
INSERT INTO "metagate_changes" VALUES(9,5853819674595679343,1.79870420270845174795e+09,'scan_links','aws','metagate','','','',2,579);
INSERT INTO "metagate_changes" VALUES(10,6379773090728090160,1.79870420425322937972e+09,'load_files','','metagate','','','',4,833);
INSERT INTO "metagate_changes" VALUES(11,7536550017162873201,1.79870420456566905975e+09,'crawl','web','metagate','','','',0,116);
INSERT INTO "metagate_changes" VALUES(12,277636157943293788,1.79870420484820461273e+09,'crawl','web','metagate','','','',0,116);
INSERT INTO "metagate_changes" VALUES(13,7627489561438443861,1.79870420487057185174e+09,'put_kind','ml_feature','local','','9d7dc5e291e95ec9-14','',1,373);
INSERT INTO "metagate_changes" VALUES(14,868143879135368534,1.79870420488889694215e+09,'register','site','local','','9d7dc5e291e95ec9-15','',2,549);
INSERT INTO "metagate_changes" VALUES(15,3407775661904965131,1.79870420521144413952e+09,'propagate_tags','','metagate','','','',1,400);
INSERT INTO "metagate_changes" VALUES(16,3828669258464042977,1.79870420526369118692e+09,'set_tags','web.app.mart','local','','9d7dc5e291e95ec9-26','',1,334);
INSERT INTO "metagate_changes" VALUES(17,36183961752485738,1.79870420539096093179e+09,'sample_values','web','metagate','','','',1,336);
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
INSERT INTO "metagate_crawled" VALUES(1091843252239483058,2900323323874560826,'web','web.app','namespace','daeee73310c234687546e8bf',2,1.79870420448697471618e+09);
INSERT INTO "metagate_crawled" VALUES(4229142145805398532,1091843252239483058,'web','web.app.events','table','d767fd5afb3faaa920d32a15',2,1.79870420481741189952e+09);
INSERT INTO "metagate_crawled" VALUES(7848823441969411999,1091843252239483058,'web','web.app.mart','table','7365485d6a595f415b107f95',2,1.79870420455006909373e+09);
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
INSERT INTO "metagate_crawls" VALUES('web',2,0,2,12,1.7987042048487105369e+09,'5b0af6eb2eeec5eb8f85c3a576ea2366','{"state":"complete","start_time":1798704204.7632742,"answering":2,"read":3,"expected":3,"changed":1,"dropped":0,"problems":[],"place":null,"read_by_then":0,"problems_by_then":[]}','');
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
INSERT INTO "metagate_dead_letters" VALUES(1,183,1.798704204924034357e+09,'openlineage','local','the name ''a..b'' has an empty segment',X'78014D8D510BC22010C7BF4AF85A0E3367DB5E630F41510F7B8B3DE8A6B1683A9A0B62F8DDF3A422383CEEEEFFFB3923F554C655AF41A1628176A7E3F95056255A2D3E87AE8F074A28C324C5645D1152C45AC617928FC9047886BE6F4193B58DCE72A9B166598B994C1B2CD996614625E72DE539DD70E40379B3329246F46A1C4413FF52EE0E56D8816CB0DD680D6C7408B811000F706786298E9739867F825E3971154EFD5B449248E4EB80D9C97DB9DABF01D6E349EA');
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
INSERT INTO "metagate_entries" VALUES('file_rule','owners','{"id":"owners","effect":"allow","principals":["owner"],"actions":["*"]}',1,'metagate',1.79870420239752960202e+09);
INSERT INTO "metagate_entries" VALUES('file_rule','hide-pii','{"id":"hide-pii","effect":"mask","principals":["*"],"tag":"pii","except":["group:privacy"],"mask":"hash"}',1,'metagate',1.79870420239752960202e+09);
INSERT INTO "metagate_entries" VALUES('file_tags','lake.sales.orders	c3ee2c720c06e9d28d960271d28e473a','{"resource":"lake.sales.orders","tags":["pii.card"],"column":"card"}',1,'metagate',1.79870420239752960202e+09);
INSERT INTO "metagate_entries" VALUES('file_classifier','633dcc20150179a60ca706d996a3d1cd','{"tag":"pii.email","columns":["*email*"]}',1,'metagate',1.79870420239752960202e+09);
INSERT INTO "metagate_entries" VALUES('file_owner','lake.hr	cf842fd39864fbc48c4d5f4c19e83a7a','{"resource":"lake.hr","owner":"group:people"}',1,'metagate',1.79870420239752960202e+09);
INSERT INTO "metagate_entries" VALUES('rule','ada','{"id":"ada","effect":"allow","principals":["user:ada"],"actions":["select"],"resource":"lake.sales.orders","where":"region = ''EU''","description":"Nur für die EU; it''s 100% \\ regional"}',2,'local',1.79870420253041219706e+09);
INSERT INTO "metagate_entries" VALUES('rule','no-cost','{"id":"no-cost","effect":"deny","principals":["*"],"actions":["select"],"resource":"lake.sales.order*","columns":["cost"],"except":["group:finance"],"override":true,"expires":"2999-01-01T00:00:00Z"}',2,'local',1.79870420253041219706e+09);
INSERT INTO "metagate_entries" VALUES('rule','secrets','{"id":"secrets","effect":"mask","principals":["*"],"resource":"lake","tag":"secret","mask":"nullify"}',2,'local',1.79870420253041219706e+09);
INSERT INTO "metagate_entries" VALUES('rule','open','{"id":"open","effect":"filter","principals":["user:ada"],"resource":"lake.sales.orders","where":"id > 0"}',2,'local',1.79870420253041219706e+09);
INSERT INTO "metagate_entries" VALUES('annotation','lake.sales.orders		f228a48f5f4a','{"name":"lake.sales.orders","owner":"group:sales","description":"One row for each order","domain":"sales","sla":"fresh by 06:00 UTC","on_call":"sales-pager","retention":"7 years","certification":"certified"}',3,'local',1.79870420254759502418e+09);
INSERT INTO "metagate_entries" VALUES('annotation','lake.sales.orders	note	eba93f8ddddb','{"name":"lake.sales.orders","column":"note","tags":["secret"],"description":"Free text"}',5,'cy',1.79870420256124567987e+09);
INSERT INTO "metagate_entries" VALUES('source_tags','lake.sales.orders	phone	14887b60d069','{"name":"lake.sales.orders","column":"phone","tags":["pii.phone"],"kept":["legacy"]}',8,'metagate',1.79870420270176959039e+09);
INSERT INTO "metagate_entries" VALUES('import','lake','{"mount":"lake","unread":["lake.locked"]}',8,'metagate',1.79870420270176959039e+09);
INSERT INTO "metagate_entries" VALUES('link','aws.shared.orders	3d0c0e3e68c23e1b4a48cd4a13848133','{"name":"aws.shared.orders","database":"sales","table":"orders","catalog_id":"444455556666","region":"us-east-1"}',9,'metagate',1.79870420270845174795e+09);
INSERT INTO "metagate_entries" VALUES('catalog','aws','{"mount":"aws","source":"0123456789abcdef","catalog_id":"111122223333","region":"eu-west-1"}',9,'metagate',1.79870420270845174795e+09);
INSERT INTO "metagate_entries" VALUES('file_rule','all','{"id":"all","effect":"allow","principals":["*"],"actions":["select"],"resource":"web"}',10,'metagate',1.79870420425322937972e+09);
INSERT INTO "metagate_entries" VALUES('file_rule','hide','{"id":"hide","effect":"mask","principals":["*"],"resource":"web","tag":"pii","mask":"hash"}',10,'metagate',1.79870420425322937972e+09);
INSERT INTO "metagate_entries" VALUES('file_classifier','ddb00a8f3d85efdf868e2a6448dedee5','{"tag":"pii.iban","columns":["iban"],"builtin":"iban"}',10,'metagate',1.79870420425322937972e+09);
INSERT INTO "metagate_entries" VALUES('file_propagation','c22e547754a5271668c92a9233687f5d','{"tag":"pii"}',10,'metagate',1.79870420425322937972e+09);
INSERT INTO "metagate_entries" VALUES('asset_kind','ml_feature','{"name":"ml_feature","definition":{"name":"ml_feature","attributes":[{"name":"window","type":"string","required":true}]}}',13,'local',1.79870420487057185174e+09);
INSERT INTO "metagate_entries" VALUES('registered_tags','web.app.events	visitor	19e4daaff8dc','{"name":"web.app.events","column":"visitor","deploy":"site","tags":["pii.visitor"]}',14,'local',1.79870420488889694215e+09);
INSERT INTO "metagate_entries" VALUES('declared','web.app.events	67011c1f0b5c','{"name":"web.app.events","deploy":"site","asset":"2gEJZ3JvdXA6d2Vi"}',14,'local',1.79870420488889694215e+09);
INSERT INTO "metagate_entries" VALUES('propagated_tags','web.app.mart	who	a6f76803649e','{"name":"web.app.mart","column":"who","arrivals":[["pii.visitor","web.app.events","visitor"]],"sources":[["pii.visitor","web.app.events","visitor"]]}',15,'metagate',1.79870420521144413952e+09);
INSERT INTO "metagate_entries" VALUES('annotation','web.app.mart	who	a6f76803649e','{"name":"web.app.mart","column":"who","stopped":["pii.card"]}',16,'local',1.79870420526369118692e+09);
INSERT INTO "metagate_entries" VALUES('sampled_tags','web.app.mart	who	a6f76803649e','{"name":"web.app.mart","column":"who","tags":["sampled"],"dismissed":["pii.phone"]}',17,'metagate',1.79870420539096093179e+09);
CREATE TABLE metagate_events (
	sequence INTEGER NOT NULL,
	token TEXT NOT NULL,
	time DOUBLE NOT NULL,
	revision BIGINT NOT NULL,
	version BIGINT NOT NULL,
	data BLOB NOT NULL,
	PRIMARY KEY (sequence)
);
INSERT INTO "metagate_events" VALUES(1,'93dd9714b4ecf9eff265db7b',1.79870420178872823715e+09,1,0,X'');
INSERT INTO "metagate_events" VALUES(2,'f0649b84b502c0cd25e9769b',1.79870420253041219706e+09,2,0,X'82A56576656E74C41F120E706F6C6963795F6368616E67656422046C616B6550025A056C6F63616CA673636F70657393A46C616B65AA6C616B652E73616C6573B16C616B652E73616C65732E6F7264657273');
INSERT INTO "metagate_events" VALUES(3,'7a5bdc0fe25c38b785e6d8a1',1.79870420254759502418e+09,3,0,X'82A56576656E74C42C120E706F6C6963795F6368616E67656422116C616B652E73616C65732E6F726465727350035A056C6F63616CA673636F70657391B16C616B652E73616C65732E6F7264657273');
INSERT INTO "metagate_events" VALUES(4,'5335d5f6ec43b15e7da29a47',1.79870420256124567987e+09,5,0,X'81A56576656E74C43212097461675F616464656422116C616B652E73616C65732E6F72646572732A046E6F7465320673656372657450055A026379');
INSERT INTO "metagate_events" VALUES(5,'ceadd614db22665ee686ecd4',1.79870420256974840158e+09,6,0,X'82A56576656E74C42C120E706F6C6963795F6368616E67656422116C616B652E73616C65732E6F726465727350065A056C6F63616CA673636F70657391B16C616B652E73616C65732E6F7264657273');
INSERT INTO "metagate_events" VALUES(6,'de42af2ebfeccec89abaeab9',1.79870420425322937972e+09,10,0,X'82A56576656E74C41C120E706F6C6963795F6368616E676564500A5A086D65746167617465A673636F70657392A0A3776562');
INSERT INTO "metagate_events" VALUES(7,'1833bd7649f80549d55b27ac',1.79870420484306526185e+09,11,3,X'83A56576656E74C43C120E736368656D615F6368616E676564220E7765622E6170702E6576656E7473380242180A0561646465641207636F756E7472792A06737472696E67A7736368656D6173920103A77265616368657390');
INSERT INTO "metagate_events" VALUES(8,'899efa7d06bb488885bf4155',1.79870420488889694215e+09,14,3,X'82A56576656E74C43A12097461675F6164646564220E7765622E6170702E6576656E74732A0776697369746F72320B7069692E76697369746F72500E5A056C6F63616CAB636F6C756D6E5F74797065A6737472696E67');
INSERT INTO "metagate_events" VALUES(9,'3a6a78a4fda62e107cc1f590',1.79870420521144413952e+09,15,5,X'82A56576656E74C43712097461675F6164646564220C7765622E6170702E6D6172742A0377686F320B7069692E76697369746F72500F5A086D65746167617465AB636F6C756D6E5F74797065A6737472696E67');
CREATE TABLE metagate_head (
	id INTEGER NOT NULL,
	revision BIGINT NOT NULL,
	stamp BIGINT NOT NULL,
	PRIMARY KEY (id)
);
INSERT INTO "metagate_head" VALUES(1,17,36183961752485738);
CREATE TABLE metagate_inbox (
	id INTEGER NOT NULL,
	count INTEGER NOT NULL,
	start BIGINT NOT NULL,
	size INTEGER NOT NULL,
	time DOUBLE NOT NULL,
	data BLOB NOT NULL,
	PRIMARY KEY (id)
);
INSERT INTO "metagate_inbox" VALUES(0,1,0,206,1.79870420539269828793e+09,X'78018D8D410AC2301045F12692AD06526D54DC8A0B41D14577E2624C262552D3A2A922A58710CFE0CA73782F3B41445C094386CCFCF7E67A7BE405BACC3A8414EF59AE207BB6E28AE1099D4F2E05B2719B4D968BD57C9A4C59B7FD5ED87D58F4442FE642721125428C4375C24BC943E91AB8A23ED3A491C6C4D20070A3A5E6310E230E46290E83E148A2567D13195637E42EDF06D2C11E8F05A8700B7D46569A91EC0CD65B97D2C834097F24A226DABAA20CDF7515D21F83DE7E0BE017DD346C5EFABFE060FABEBBA95FC1666476');
CREATE TABLE metagate_leases (
	name TEXT NOT NULL,
	holder TEXT NOT NULL,
	expires DOUBLE NOT NULL,
	PRIMARY KEY (name)
);
INSERT INTO "metagate_leases" VALUES('prune','99da5e02aa9b99d44a519be8eb038e9b',1.7987042085028457642e+09);
INSERT INTO "metagate_leases" VALUES('example','a replica',1.79870420271124243738e+09);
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
INSERT INTO "metagate_marks" VALUES('lineage views',' 37050f137511bb88 9');
INSERT INTO "metagate_marks" VALUES('lineage locations',' 9');
INSERT INTO "metagate_marks" VALUES('ingestion turn','af2c798b94292ad4');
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
INSERT INTO "metagate_reports" VALUES(1954693243297270829,2,1.79870420491349840164e+09,3964591623212481416,6772147022175523734,X'929093CF73D0E4165A656D30CF0B6462F9FF87B72CCF72F3AFF37824049E',X'86A87265706F72746572BA6F70656E6C696E65616765206A6F6220332065746C206C6F6164A474696D65CB0000000000000000A36A6F6281A372656682A96E616D657370616365A365746CA46E616D65A46C6F6164A6696E707574739181A372656682A96E616D657370616365A86D65746167617465A46E616D65AE7765622E6170702E6576656E7473A76F7574707574739181A372656682A96E616D657370616365A86D65746167617465A46E616D65AC7765622E6170702E6D617274A56C696E6B739183A6736F7572636582A96E616D657370616365A86D65746167617465A46E616D65AE7765622E6170702E6576656E7473A674617267657482A96E616D657370616365A86D65746167617465A46E616D65AC7765622E6170702E6D617274A5666C6F77739193A776697369746F72A377686FA4636F7079');
INSERT INTO "metagate_reports" VALUES(3709440489107050683,1,1.79870420489930129053e+09,3964591623212481416,534827386419990147,X'929092CF0B6462F9FF87B72CCF1188477A20F5E6BB',X'83A87265706F72746572BF726567697374726174696F6E207369746509626F617264732E766973697473A474696D65CB0000000000000000A56C696E6B739183A6736F7572636582A96E616D657370616365A86D65746167617465A46E616D65AC7765622E6170702E6D617274A674617267657482A96E616D657370616365A86D65746167617465A46E616D65AD626F617264732E766973697473A5666C6F77739193A377686FA0A8696E646972656374');
CREATE TABLE metagate_runs (
	reporter INTEGER NOT NULL,
	data BLOB NOT NULL,
	PRIMARY KEY (reporter)
);
INSERT INTO "metagate_runs" VALUES(1954693243297270829,X'82A472756E739185A26964D92433646530386638662D363330352D346465382D386664382D323461316564333931383638A474696D65CB41D98C6180000000A86163636570746564CB41DACD83133A76C2A76F7574636F6D6502A47361696486A87265706F72746572BA6F70656E6C696E65616765206A6F6220332065746C206C6F6164A474696D65CB0000000000000000A36A6F6281A372656682A96E616D657370616365A365746CA46E616D65A46C6F6164A6696E707574739181A372656682A96E616D657370616365A86D65746167617465A46E616D65AE7765622E6170702E6576656E7473A76F7574707574739181A372656682A96E616D657370616365A86D65746167617465A46E616D65AC7765622E6170702E6D617274A56C696E6B739183A6736F7572636582A96E616D657370616365A86D65746167617465A46E616D65AE7765622E6170702E6576656E7473A674617267657482A96E616D657370616365A86D65746167617465A46E616D65AC7765622E6170702E6D617274A5666C6F77739193A776697369746F72A377686FA4636F7079A87265636F72646564CB41DACD83133A76C2');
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
INSERT INTO "metagate_versions" VALUES(1,4229142145805398532,1,1.79870420456009531026e+09,'d78145b3a213cf746aedcb2e951674e5',X'0A0E7765622E6170702E6576656E747312057461626C65320C0A0269641206737472696E6732110A0776697369746F721206737472696E67');
INSERT INTO "metagate_versions" VALUES(2,7848823441969411999,1,1.79870420456009531026e+09,'095722f3b84cbbfba46c6457b81e9598',X'0A0C7765622E6170702E6D61727412057461626C65320D0A0377686F1206737472696E67');
INSERT INTO "metagate_versions" VALUES(3,4229142145805398532,2,1.79870420484306526185e+09,'9516ec7414552a5835fcf9dc5bc43468',X'0A0E7765622E6170702E6576656E747312057461626C65220F73333A2F2F7765622F6576656E7473320C0A0269641206737472696E6732110A0776697369746F721206737472696E6732110A07636F756E7472791206737472696E67');
INSERT INTO "metagate_versions" VALUES(4,3529671670248480840,1,1.79870420489419579508e+09,'1391876e63685b7da0e6a923dc6c4c10',X'0A0D626F617264732E766973697473120964617368626F61726452170A0F6D657461676174652E6465706C6F79120473697465');
INSERT INTO "metagate_versions" VALUES(5,4466881557712504804,1,1.79870420489419579508e+09,'1391876e63685b7da0e6a923dc6c4c10',X'0A0F66656174757265732E766973697473120A6D6C5F6665617475726552170A0F6D657461676174652E6465706C6F79120473697465E201100A0E0A0677696E646F7712041A023764');
CREATE INDEX ix_metagate_changes_once ON metagate_changes (once);
CREATE INDEX ix_metagate_assets_key ON metagate_assets ("key");
CREATE INDEX ix_metagate_assets_sequence ON metagate_assets (sequence);
CREATE INDEX ix_metagate_crawled_mount ON metagate_crawled (mount, id);
CREATE INDEX ix_metagate_crawled_parent ON metagate_crawled (parent, id);
CREATE INDEX ix_metagate_edges_target ON metagate_edges (target);
CREATE INDEX ix_metagate_edges_reporter ON metagate_edges (reporter);
CREATE INDEX ix_metagate_edges_source ON metagate_edges (source, target);
CREATE INDEX ix_metagate_edges_noted ON metagate_edges (target, source, note) WHERE note <> '';
CREATE INDEX ix_metagate_events_token ON metagate_events (token);
CREATE INDEX ix_metagate_lineage_facts_subject ON metagate_lineage_facts (subject);
CREATE INDEX ix_metagate_lineage_lookups_reporter ON metagate_lineage_lookups (reporter);
CREATE INDEX ix_metagate_locations_key ON metagate_locations ("key");
CREATE INDEX ix_metagate_registrations_asset ON metagate_registrations (asset);
CREATE INDEX ix_metagate_registrations_kind ON metagate_registrations (kind);
CREATE INDEX ix_metagate_reports_sequence ON metagate_reports (sequence);
CREATE INDEX ix_metagate_reports_naming ON metagate_reports (naming);
CREATE INDEX ix_metagate_usage_time ON metagate_usage (time);
CREATE UNIQUE INDEX ix_metagate_versions_asset ON metagate_versions (asset, number);
COMMIT;
