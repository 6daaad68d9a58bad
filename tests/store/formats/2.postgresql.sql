CREATE TABLE public.metagate_assets (
    id bigint NOT NULL,
    name text NOT NULL,
    kind text NOT NULL,
    owner text NOT NULL,
    witness text NOT NULL,
    sequence bigint NOT NULL,
    key text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.metagate_changes (
    revision bigint NOT NULL,
    stamp bigint NOT NULL,
    "time" double precision NOT NULL,
    action text NOT NULL,
    resource text NOT NULL,
    caller text NOT NULL,
    principal text NOT NULL,
    request_id text NOT NULL,
    once text NOT NULL COLLATE pg_catalog."C",
    edit_count integer NOT NULL,
    size bigint NOT NULL
);
CREATE TABLE public.metagate_crawled (
    id bigint NOT NULL,
    parent bigint NOT NULL,
    mount text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL,
    kind text NOT NULL,
    digest text NOT NULL,
    grade integer NOT NULL,
    "time" double precision NOT NULL
);
CREATE TABLE public.metagate_crawls (
    mount text NOT NULL COLLATE pg_catalog."C",
    requested bigint NOT NULL,
    accepting bigint NOT NULL,
    finished bigint NOT NULL,
    revision bigint NOT NULL,
    last_success double precision NOT NULL,
    scope text NOT NULL,
    progress text NOT NULL,
    doubts text NOT NULL
);
CREATE TABLE public.metagate_dead_letters (
    id bigint NOT NULL,
    size integer NOT NULL,
    "time" double precision NOT NULL,
    format text NOT NULL,
    sender text NOT NULL,
    reason text NOT NULL,
    data bytea NOT NULL
);
CREATE TABLE public.metagate_edges (
    source bigint NOT NULL,
    target bigint NOT NULL,
    reporter bigint NOT NULL,
    flows text,
    note text NOT NULL
);
CREATE TABLE public.metagate_edits (
    revision bigint NOT NULL,
    "position" integer NOT NULL,
    kind text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    before text,
    after text
);
CREATE TABLE public.metagate_entries (
    kind text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    value text NOT NULL,
    version bigint NOT NULL,
    author text NOT NULL,
    "time" double precision NOT NULL
);
CREATE TABLE public.metagate_events (
    sequence bigint NOT NULL,
    token text NOT NULL COLLATE pg_catalog."C",
    "time" double precision NOT NULL,
    revision bigint NOT NULL,
    version bigint NOT NULL,
    data bytea NOT NULL
);
CREATE TABLE public.metagate_head (
    id integer NOT NULL,
    revision bigint NOT NULL,
    stamp bigint NOT NULL
);
CREATE TABLE public.metagate_inbox (
    id bigint NOT NULL,
    count integer NOT NULL,
    start bigint NOT NULL,
    size integer NOT NULL,
    "time" double precision NOT NULL,
    data bytea NOT NULL
);
CREATE TABLE public.metagate_leases (
    name text NOT NULL COLLATE pg_catalog."C",
    holder text NOT NULL,
    expires double precision NOT NULL
);
CREATE TABLE public.metagate_lineage_facts (
    id bigint NOT NULL,
    subject bigint NOT NULL,
    reporters bigint NOT NULL,
    data bytea NOT NULL
);
CREATE TABLE public.metagate_lineage_lookups (
    key bigint NOT NULL,
    reporter bigint NOT NULL
);
CREATE TABLE public.metagate_locations (
    asset bigint NOT NULL,
    key bigint NOT NULL,
    gone boolean NOT NULL,
    name text NOT NULL
);
CREATE TABLE public.metagate_marks (
    name text NOT NULL COLLATE pg_catalog."C",
    value text NOT NULL
);
CREATE TABLE public.metagate_registrations (
    deploy text NOT NULL COLLATE pg_catalog."C",
    asset bigint NOT NULL,
    name text NOT NULL,
    kind text NOT NULL COLLATE pg_catalog."C",
    author text NOT NULL,
    release text NOT NULL,
    data bytea NOT NULL
);
CREATE TABLE public.metagate_reports (
    reporter bigint NOT NULL,
    sequence bigint NOT NULL,
    "time" double precision NOT NULL,
    naming bigint NOT NULL,
    outcome bigint NOT NULL,
    facts bytea NOT NULL,
    statement bytea NOT NULL
);
CREATE TABLE public.metagate_runs (
    reporter bigint NOT NULL,
    data bytea NOT NULL
);
CREATE TABLE public.metagate_sightings (
    asset bigint NOT NULL,
    witness text NOT NULL COLLATE pg_catalog."C",
    data bytea NOT NULL
);
CREATE TABLE public.metagate_usage (
    asset bigint NOT NULL,
    name text NOT NULL,
    score double precision NOT NULL,
    "time" double precision NOT NULL
);
CREATE TABLE public.metagate_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.metagate_versions (
    sequence bigint NOT NULL,
    asset bigint NOT NULL,
    number integer NOT NULL,
    "time" double precision NOT NULL,
    shape text NOT NULL,
    data bytea NOT NULL
);
INSERT INTO public.metagate_assets VALUES (1091843252239483058, 'web.app', 'namespace', '', 'crawl', 1, 'web.app');
INSERT INTO public.metagate_assets VALUES (4466881557712504804, 'features.visits', 'ml_feature', '', 'registration', 6, 'features.visits');
INSERT INTO public.metagate_assets VALUES (7848823441969411999, 'web.app.mart', 'table', '', 'crawl', 8, 'web.app.mart');
INSERT INTO public.metagate_assets VALUES (3529671670248480840, 'boards.visits', 'dashboard', '', 'registration', 9, 'boards.visits');
INSERT INTO public.metagate_assets VALUES (4229142145805398532, 'web.app.events', 'table', 'group:web', 'crawl', 10, 'web.app.events');
INSERT INTO public.metagate_assets VALUES (2485242443102431165, 'jobs.etl.load', 'job', '', 'lineage', 11, 'jobs.etl.load');
INSERT INTO public.metagate_changes VALUES (1, 7919792930736487400, 1798704206.9058306, 'load_files', '', 'metagate', '', '', '', 5, 1084);
INSERT INTO public.metagate_changes VALUES (2, 1717006415579373054, 1798704207.2498631, 'put_rules', 'lake', 'local', '', '8ea40b71953b8142-1', 'dce3c8637c811deedb5a75fc79380d51', 5, 1388);
INSERT INTO public.metagate_changes VALUES (3, 8566890891014261958, 1798704207.291982, 'annotate', 'lake.sales.orders', 'local', '', '8ea40b71953b8142-2', '', 1, 486);
INSERT INTO public.metagate_changes VALUES (4, 4843459363213893826, 1798704207.3161268, 'annotate', 'lake.sales.orders', 'local', '', '8ea40b71953b8142-3', '', 1, 353);
INSERT INTO public.metagate_changes VALUES (5, 5612852575962862806, 1798704207.3667202, 'set_tags', 'lake.sales.orders', 'local', 'cy', '8ea40b71953b8142-4', '', 1, 443);
INSERT INTO public.metagate_changes VALUES (6, 1618346692919855617, 1798704207.3917508, 'delete_rule', 'lake.sales.orders', 'local', '', '8ea40b71953b8142-5', '', 1, 361);
INSERT INTO public.metagate_changes VALUES (7, 5047950765055357927, 1798704207.4069169, 'invalidate', '', 'local', '', '8ea40b71953b8142-6', '', 0, 133);
INSERT INTO public.metagate_changes VALUES (8, 6933257044962201636, 1798704207.6019156, 'import_tags', 'lake', 'metagate', '', '', '', 2, 488);
INSERT INTO public.metagate_changes VALUES (9, 8604565613571560135, 1798704207.6121664, 'scan_links', 'aws', 'metagate', '', '', '', 2, 579);
INSERT INTO public.metagate_changes VALUES (10, 711594995927367548, 1798704208.8644812, 'load_files', '', 'metagate', '', '', '', 4, 833);
INSERT INTO public.metagate_changes VALUES (11, 6722682208027200012, 1798704209.311259, 'crawl', 'web', 'metagate', '', '', '', 0, 116);
INSERT INTO public.metagate_changes VALUES (12, 6347481362470028551, 1798704209.52512, 'crawl', 'web', 'metagate', '', '', '', 0, 116);
INSERT INTO public.metagate_changes VALUES (13, 6975887616340582515, 1798704209.5595324, 'put_kind', 'ml_feature', 'local', '', 'a190fd9c5d083646-13', '', 1, 373);
INSERT INTO public.metagate_changes VALUES (14, 2294306890318309023, 1798704209.5937848, 'register', 'site', 'local', '', 'a190fd9c5d083646-14', '', 2, 549);
INSERT INTO public.metagate_changes VALUES (15, 5072709609705205625, 1798704210.0195324, 'propagate_tags', '', 'metagate', '', '', '', 1, 400);
INSERT INTO public.metagate_changes VALUES (16, 8539523736790647620, 1798704210.0505345, 'set_tags', 'web.app.mart', 'local', '', 'a190fd9c5d083646-25', '', 1, 334);
INSERT INTO public.metagate_changes VALUES (17, 5495091174939735282, 1798704210.2057679, 'sample_values', 'web', 'metagate', '', '', '', 1, 336);
INSERT INTO public.metagate_crawled VALUES (1091843252239483058, 2900323323874560826, 'web', 'web.app', 'namespace', 'daeee73310c234687546e8bf', 2, 1798704209.2275846);
INSERT INTO public.metagate_crawled VALUES (7848823441969411999, 1091843252239483058, 'web', 'web.app.mart', 'table', '7365485d6a595f415b107f95', 2, 1798704209.2888868);
INSERT INTO public.metagate_crawled VALUES (4229142145805398532, 1091843252239483058, 'web', 'web.app.events', 'table', 'd767fd5afb3faaa920d32a15', 2, 1798704209.4750032);
INSERT INTO public.metagate_crawls VALUES ('web', 2, 0, 2, 12, 1798704209.527106, '317b80d381ce15d8f7970524551ee973', '{"state":"complete","start_time":1798704209.419034,"answering":2,"read":3,"expected":3,"changed":1,"dropped":0,"problems":[],"place":null,"read_by_then":0,"problems_by_then":[]}', '');
INSERT INTO public.metagate_dead_letters VALUES (1, 181, 1798704209.7035768, 'openlineage', 'local', 'the name ''a..b'' has an empty segment', '\x78014d8d510b823010c7bf8aecb526d3a6a1afe14350d4836fe1c3a6b73072939c41c8be7bbb51111c77eceefffb6d21f0046debd708a48cc8ee743c1faaba22ebe873e887704859ca29cb284b6ac6ca50abd031f998b587179cfb0e3539649d2c124eb7bc1594b7be49ae3654e6ac005e08504a10e7c99b9181d4628069146df80bec1dadb843d968fac968dc281fb013020ee15e8f73785e9610fe0906b0e22a2cfc5b441c4be21a8f99d97eb9c6bd0146204ac6');
INSERT INTO public.metagate_edges VALUES (7848823441969411999, 3529671670248480840, 3709440489107050683, '[["who","","indirect"]]', '');
INSERT INTO public.metagate_edges VALUES (4229142145805398532, 2485242443102431165, 1954693243297270829, '[["visitor","\t6cec9f55eb58779f\twho","copy"]]', '');
INSERT INTO public.metagate_edges VALUES (2485242443102431165, 7848823441969411999, 1954693243297270829, '[["\t6cec9f55eb58779f\twho","who","copy"]]', '');
INSERT INTO public.metagate_edits VALUES (1, 0, 'file_rule', 'owners', NULL, '{"id":"owners","effect":"allow","principals":["owner"],"actions":["*"]}');
INSERT INTO public.metagate_edits VALUES (1, 1, 'file_rule', 'hide-pii', NULL, '{"id":"hide-pii","effect":"mask","principals":["*"],"tag":"pii","except":["group:privacy"],"mask":"hash"}');
INSERT INTO public.metagate_edits VALUES (1, 2, 'file_tags', 'lake.sales.orders	c3ee2c720c06e9d28d960271d28e473a', NULL, '{"resource":"lake.sales.orders","tags":["pii.card"],"column":"card"}');
INSERT INTO public.metagate_edits VALUES (1, 3, 'file_classifier', '633dcc20150179a60ca706d996a3d1cd', NULL, '{"tag":"pii.email","columns":["*email*"]}');
INSERT INTO public.metagate_edits VALUES (1, 4, 'file_owner', 'lake.hr	cf842fd39864fbc48c4d5f4c19e83a7a', NULL, '{"resource":"lake.hr","owner":"group:people"}');
INSERT INTO public.metagate_edits VALUES (2, 0, 'rule', 'ada', NULL, '{"id":"ada","effect":"allow","principals":["user:ada"],"actions":["select"],"resource":"lake.sales.orders","where":"region = ''EU''","description":"Nur für die EU; it''s 100% \\ regional"}');
INSERT INTO public.metagate_edits VALUES (2, 1, 'rule', 'no-cost', NULL, '{"id":"no-cost","effect":"deny","principals":["*"],"actions":["select"],"resource":"lake.sales.order*","columns":["cost"],"except":["group:finance"],"override":true,"expires":"2999-01-01T00:00:00Z"}');
INSERT INTO public.metagate_edits VALUES (2, 2, 'rule', 'secrets', NULL, '{"id":"secrets","effect":"mask","principals":["*"],"resource":"lake","tag":"secret","mask":"nullify"}');
INSERT INTO public.metagate_edits VALUES (2, 3, 'rule', 'open', NULL, '{"id":"open","effect":"filter","principals":["user:ada"],"resource":"lake.sales.orders","where":"id > 0"}');
INSERT INTO public.metagate_edits VALUES (2, 4, 'rule', 'bob', NULL, '{"id":"bob","effect":"allow","principals":["user:bob"],"actions":["select"],"resource":"lake.sales.orders"}');
INSERT INTO public.metagate_edits VALUES (3, 0, 'annotation', 'lake.sales.orders		f228a48f5f4a', NULL, '{"name":"lake.sales.orders","owner":"group:sales","description":"One row for each order","domain":"sales","sla":"fresh by 06:00 UTC","on_call":"sales-pager","retention":"7 years","certification":"certified"}');
INSERT INTO public.metagate_edits VALUES (4, 0, 'annotation', 'lake.sales.orders	note	eba93f8ddddb', NULL, '{"name":"lake.sales.orders","column":"note","description":"Free text"}');
INSERT INTO public.metagate_edits VALUES (5, 0, 'annotation', 'lake.sales.orders	note	eba93f8ddddb', '{"name":"lake.sales.orders","column":"note","description":"Free text"}', '{"name":"lake.sales.orders","column":"note","tags":["secret"],"description":"Free text"}');
INSERT INTO public.metagate_edits VALUES (6, 0, 'rule', 'bob', '{"id":"bob","effect":"allow","principals":["user:bob"],"actions":["select"],"resource":"lake.sales.orders"}', NULL);
INSERT INTO public.metagate_edits VALUES (8, 0, 'source_tags', 'lake.sales.orders	phone	14887b60d069', NULL, '{"name":"lake.sales.orders","column":"phone","tags":["pii.phone"],"kept":["legacy"]}');
INSERT INTO public.metagate_edits VALUES (8, 1, 'import', 'lake', NULL, '{"mount":"lake","unread":["lake.locked"]}');
INSERT INTO public.metagate_edits VALUES (9, 0, 'link', 'aws.shared.orders	3d0c0e3e68c23e1b4a48cd4a13848133', NULL, '{"name":"aws.shared.orders","database":"sales","table":"orders","catalog_id":"444455556666","region":"us-east-1"}');
INSERT INTO public.metagate_edits VALUES (9, 1, 'catalog', 'aws', NULL, '{"mount":"aws","source":"0123456789abcdef","catalog_id":"111122223333","region":"eu-west-1"}');
INSERT INTO public.metagate_edits VALUES (10, 0, 'file_rule', 'all', NULL, '{"id":"all","effect":"allow","principals":["*"],"actions":["select"],"resource":"web"}');
INSERT INTO public.metagate_edits VALUES (10, 1, 'file_rule', 'hide', NULL, '{"id":"hide","effect":"mask","principals":["*"],"resource":"web","tag":"pii","mask":"hash"}');
INSERT INTO public.metagate_edits VALUES (10, 2, 'file_classifier', 'ddb00a8f3d85efdf868e2a6448dedee5', NULL, '{"tag":"pii.iban","columns":["iban"],"builtin":"iban"}');
INSERT INTO public.metagate_edits VALUES (10, 3, 'file_propagation', 'c22e547754a5271668c92a9233687f5d', NULL, '{"tag":"pii"}');
INSERT INTO public.metagate_edits VALUES (13, 0, 'asset_kind', 'ml_feature', NULL, '{"name":"ml_feature","definition":{"name":"ml_feature","attributes":[{"name":"window","type":"string","required":true}]}}');
INSERT INTO public.metagate_edits VALUES (14, 0, 'registered_tags', 'web.app.events	visitor	19e4daaff8dc', NULL, '{"name":"web.app.events","column":"visitor","deploy":"site","tags":["pii.visitor"]}');
INSERT INTO public.metagate_edits VALUES (14, 1, 'declared', 'web.app.events	67011c1f0b5c', NULL, '{"name":"web.app.events","deploy":"site","asset":"2gEJZ3JvdXA6d2Vi"}');
INSERT INTO public.metagate_edits VALUES (15, 0, 'propagated_tags', 'web.app.mart	who	a6f76803649e', NULL, '{"name":"web.app.mart","column":"who","arrivals":[["pii.visitor","web.app.events","visitor"]],"sources":[["pii.visitor","web.app.events","visitor"]]}');
INSERT INTO public.metagate_edits VALUES (16, 0, 'annotation', 'web.app.mart	who	a6f76803649e', NULL, '{"name":"web.app.mart","column":"who","stopped":["pii.card"]}');
INSERT INTO public.metagate_edits VALUES (17, 0, 'sampled_tags', 'web.app.mart	who	a6f76803649e', NULL, '{"name":"web.app.mart","column":"who","tags":["sampled"],"dismissed":["pii.phone"]}');
INSERT INTO public.metagate_entries VALUES ('file_rule', 'owners', '{"id":"owners","effect":"allow","principals":["owner"],"actions":["*"]}', 1, 'metagate', 1798704206.9058306);
INSERT INTO public.metagate_entries VALUES ('file_rule', 'hide-pii', '{"id":"hide-pii","effect":"mask","principals":["*"],"tag":"pii","except":["group:privacy"],"mask":"hash"}', 1, 'metagate', 1798704206.9058306);
INSERT INTO public.metagate_entries VALUES ('file_tags', 'lake.sales.orders	c3ee2c720c06e9d28d960271d28e473a', '{"resource":"lake.sales.orders","tags":["pii.card"],"column":"card"}', 1, 'metagate', 1798704206.9058306);
INSERT INTO public.metagate_entries VALUES ('file_classifier', '633dcc20150179a60ca706d996a3d1cd', '{"tag":"pii.email","columns":["*email*"]}', 1, 'metagate', 1798704206.9058306);
INSERT INTO public.metagate_entries VALUES ('file_owner', 'lake.hr	cf842fd39864fbc48c4d5f4c19e83a7a', '{"resource":"lake.hr","owner":"group:people"}', 1, 'metagate', 1798704206.9058306);
INSERT INTO public.metagate_entries VALUES ('rule', 'ada', '{"id":"ada","effect":"allow","principals":["user:ada"],"actions":["select"],"resource":"lake.sales.orders","where":"region = ''EU''","description":"Nur für die EU; it''s 100% \\ regional"}', 2, 'local', 1798704207.2498631);
INSERT INTO public.metagate_entries VALUES ('rule', 'no-cost', '{"id":"no-cost","effect":"deny","principals":["*"],"actions":["select"],"resource":"lake.sales.order*","columns":["cost"],"except":["group:finance"],"override":true,"expires":"2999-01-01T00:00:00Z"}', 2, 'local', 1798704207.2498631);
INSERT INTO public.metagate_entries VALUES ('rule', 'secrets', '{"id":"secrets","effect":"mask","principals":["*"],"resource":"lake","tag":"secret","mask":"nullify"}', 2, 'local', 1798704207.2498631);
INSERT INTO public.metagate_entries VALUES ('rule', 'open', '{"id":"open","effect":"filter","principals":["user:ada"],"resource":"lake.sales.orders","where":"id > 0"}', 2, 'local', 1798704207.2498631);
INSERT INTO public.metagate_entries VALUES ('annotation', 'lake.sales.orders		f228a48f5f4a', '{"name":"lake.sales.orders","owner":"group:sales","description":"One row for each order","domain":"sales","sla":"fresh by 06:00 UTC","on_call":"sales-pager","retention":"7 years","certification":"certified"}', 3, 'local', 1798704207.291982);
INSERT INTO public.metagate_entries VALUES ('annotation', 'lake.sales.orders	note	eba93f8ddddb', '{"name":"lake.sales.orders","column":"note","tags":["secret"],"description":"Free text"}', 5, 'cy', 1798704207.3667202);
INSERT INTO public.metagate_entries VALUES ('source_tags', 'lake.sales.orders	phone	14887b60d069', '{"name":"lake.sales.orders","column":"phone","tags":["pii.phone"],"kept":["legacy"]}', 8, 'metagate', 1798704207.6019156);
INSERT INTO public.metagate_entries VALUES ('import', 'lake', '{"mount":"lake","unread":["lake.locked"]}', 8, 'metagate', 1798704207.6019156);
INSERT INTO public.metagate_entries VALUES ('link', 'aws.shared.orders	3d0c0e3e68c23e1b4a48cd4a13848133', '{"name":"aws.shared.orders","database":"sales","table":"orders","catalog_id":"444455556666","region":"us-east-1"}', 9, 'metagate', 1798704207.6121664);
INSERT INTO public.metagate_entries VALUES ('catalog', 'aws', '{"mount":"aws","source":"0123456789abcdef","catalog_id":"111122223333","region":"eu-west-1"}', 9, 'metagate', 1798704207.6121664);
INSERT INTO public.metagate_entries VALUES ('file_rule', 'all', '{"id":"all","effect":"allow","principals":["*"],"actions":["select"],"resource":"web"}', 10, 'metagate', 1798704208.8644812);
INSERT INTO public.metagate_entries VALUES ('file_rule', 'hide', '{"id":"hide","effect":"mask","principals":["*"],"resource":"web","tag":"pii","mask":"hash"}', 10, 'metagate', 1798704208.8644812);
INSERT INTO public.metagate_entries VALUES ('file_classifier', 'ddb00a8f3d85efdf868e2a6448dedee5', '{"tag":"pii.iban","columns":["iban"],"builtin":"iban"}', 10, 'metagate', 1798704208.8644812);
INSERT INTO public.metagate_entries VALUES ('file_propagation', 'c22e547754a5271668c92a9233687f5d', '{"tag":"pii"}', 10, 'metagate', 1798704208.8644812);
INSERT INTO public.metagate_entries VALUES ('asset_kind', 'ml_feature', '{"name":"ml_feature","definition":{"name":"ml_feature","attributes":[{"name":"window","type":"string","required":true}]}}', 13, 'local', 1798704209.5595324);
INSERT INTO public.metagate_entries VALUES ('registered_tags', 'web.app.events	visitor	19e4daaff8dc', '{"name":"web.app.events","column":"visitor","deploy":"site","tags":["pii.visitor"]}', 14, 'local', 1798704209.5937848);
INSERT INTO public.metagate_entries VALUES ('declared', 'web.app.events	67011c1f0b5c', '{"name":"web.app.events","deploy":"site","asset":"2gEJZ3JvdXA6d2Vi"}', 14, 'local', 1798704209.5937848);
INSERT INTO public.metagate_entries VALUES ('propagated_tags', 'web.app.mart	who	a6f76803649e', '{"name":"web.app.mart","column":"who","arrivals":[["pii.visitor","web.app.events","visitor"]],"sources":[["pii.visitor","web.app.events","visitor"]]}', 15, 'metagate', 1798704210.0195324);
INSERT INTO public.metagate_entries VALUES ('annotation', 'web.app.mart	who	a6f76803649e', '{"name":"web.app.mart","column":"who","stopped":["pii.card"]}', 16, 'local', 1798704210.0505345);
INSERT INTO public.metagate_entries VALUES ('sampled_tags', 'web.app.mart	who	a6f76803649e', '{"name":"web.app.mart","column":"who","tags":["sampled"],"dismissed":["pii.phone"]}', 17, 'metagate', 1798704210.2057679);
INSERT INTO public.metagate_events VALUES (1, 'defc6da80bc3914f227da7d3', 1798704206.143674, 1, 0, '\x');
INSERT INTO public.metagate_events VALUES (2, '911d8f8dae21b469e23ed270', 1798704207.2498631, 2, 0, '\x82a56576656e74c41f120e706f6c6963795f6368616e67656422046c616b6550025a056c6f63616ca673636f70657393a46c616b65aa6c616b652e73616c6573b16c616b652e73616c65732e6f7264657273');
INSERT INTO public.metagate_events VALUES (3, '8a074d09664e30f39b338f30', 1798704207.291982, 3, 0, '\x82a56576656e74c42c120e706f6c6963795f6368616e67656422116c616b652e73616c65732e6f726465727350035a056c6f63616ca673636f70657391b16c616b652e73616c65732e6f7264657273');
INSERT INTO public.metagate_events VALUES (4, 'fb73d2df19a55469805015af', 1798704207.3667202, 5, 0, '\x81a56576656e74c43212097461675f616464656422116c616b652e73616c65732e6f72646572732a046e6f7465320673656372657450055a026379');
INSERT INTO public.metagate_events VALUES (5, '4c78a6e4b56f05309a97a835', 1798704207.3917508, 6, 0, '\x82a56576656e74c42c120e706f6c6963795f6368616e67656422116c616b652e73616c65732e6f726465727350065a056c6f63616ca673636f70657391b16c616b652e73616c65732e6f7264657273');
INSERT INTO public.metagate_events VALUES (6, '8d10a15ea8102f349a9983da', 1798704208.8644812, 10, 0, '\x82a56576656e74c41c120e706f6c6963795f6368616e676564500a5a086d65746167617465a673636f70657392a0a3776562');
INSERT INTO public.metagate_events VALUES (7, '70762ebc92f5a6032f015abf', 1798704209.5116484, 11, 3, '\x83a56576656e74c43c120e736368656d615f6368616e676564220e7765622e6170702e6576656e7473380242180a0561646465641207636f756e7472792a06737472696e67a7736368656d6173920103a77265616368657390');
INSERT INTO public.metagate_events VALUES (8, '2f1562f3025a3dcf4961ff6d', 1798704209.5937848, 14, 3, '\x82a56576656e74c43a12097461675f6164646564220e7765622e6170702e6576656e74732a0776697369746f72320b7069692e76697369746f72500e5a056c6f63616cab636f6c756d6e5f74797065a6737472696e67');
INSERT INTO public.metagate_head VALUES (1, 17, 5495091174939735282);
INSERT INTO public.metagate_inbox VALUES (0, 1, 0, 209, 1798704210.2123263, '\x78018d8d410ac2301045f12692ad06d236ada65be9425074d19d7491b451226d5a3455a4f410e2195c790eef652688882b61c89099ffde5c6f8fba91ba545af29dbc9775cecbe78076489ea436e9a591281ea2d96ab95e246982c6c3f742556ee1139f621262e2a584c4ae46ee85e4a1d516eea0cf0bd01494b082e51116de94611af109166ceb618fd03008a280513241bd25f7b570a4e6953c363c77b7a429c10a33909db9324aef60b4b5097304a2075ae9a675df4de7d21f4321be05fc17cd2c5bb7e62fd899beef66fd0bffa36238');
INSERT INTO public.metagate_leases VALUES ('example', 'a replica', 1798704207.618614);
INSERT INTO public.metagate_lineage_facts VALUES (1263338285341992635, 3529671670248480840, 1, '\x96ad626f617264732e766973697473c2a0a0a090');
INSERT INTO public.metagate_lineage_facts VALUES (820889857961735980, 7848823441969411999, 2, '\x96ac7765622e6170702e6d617274c2a0a0a090');
INSERT INTO public.metagate_lineage_facts VALUES (8345420894174539056, 4229142145805398532, 1, '\x96ae7765622e6170702e6576656e7473c2a0a0a090');
INSERT INTO public.metagate_lineage_facts VALUES (8283157599892014238, 2485242443102431165, 1, '\x96ad6a6f62732e65746c2e6c6f6164c3a36a6f62a0a090');
INSERT INTO public.metagate_locations VALUES (4229142145805398532, 2552275476951556089, false, 'web.app.events');
INSERT INTO public.metagate_marks VALUES ('files', '1ba0a03fe7b12deefbf5b23293e8aa2a');
INSERT INTO public.metagate_marks VALUES ('files 162e70e832a70661f79fe068b7320478', '1ba0a03fe7b12deefbf5b23293e8aa2a');
INSERT INTO public.metagate_marks VALUES ('lineage views', ' 37050f137511bb88 9');
INSERT INTO public.metagate_marks VALUES ('lineage locations', ' 9');
INSERT INTO public.metagate_marks VALUES ('events progress', '["", 1, 14, 5]');
INSERT INTO public.metagate_marks VALUES ('ingestion turn', '48421f914eab4591');
INSERT INTO public.metagate_marks VALUES ('last dead letter', '1');
INSERT INTO public.metagate_registrations VALUES ('site', 3529671670248480840, 'boards.visits', 'dashboard', '', '', '\x0a1a0a0d626f617264732e766973697473120964617368626f61726412130a0c7765622e6170702e6d6172741a0377686f');
INSERT INTO public.metagate_registrations VALUES ('site', 4466881557712504804, 'features.visits', 'ml_feature', '', '', '\x0a300a0f66656174757265732e766973697473120a6d6c5f66656174757265e201100a0e0a0677696e646f7712041a023764');
INSERT INTO public.metagate_registrations VALUES ('site', 4229142145805398532, 'web.app.events', 'table', '', '', '\x0a4b0a0e7765622e6170702e6576656e747312057461626c6532260a0776697369746f721206737472696e671a06737472696e67320b7069692e76697369746f72da010967726f75703a776562');
INSERT INTO public.metagate_reports VALUES (3709440489107050683, 1, 1798704209.6365478, 3964591623212481416, 534827386419990147, '\x929092cf0b6462f9ff87b72ccf1188477a20f5e6bb', '\x83a87265706f72746572bf726567697374726174696f6e207369746509626f617264732e766973697473a474696d65cb0000000000000000a56c696e6b739183a6736f7572636582a96e616d657370616365a86d65746167617465a46e616d65ac7765622e6170702e6d617274a674617267657482a96e616d657370616365a86d65746167617465a46e616d65ad626f617264732e766973697473a5666c6f77739193a377686fa0a8696e646972656374');
INSERT INTO public.metagate_reports VALUES (1954693243297270829, 2, 1798704209.6921086, 3964591623212481416, 6772147022175523734, '\x929093cf73d0e4165a656d30cf0b6462f9ff87b72ccf72f3aff37824049e', '\x86a87265706f72746572ba6f70656e6c696e65616765206a6f6220332065746c206c6f6164a474696d65cb0000000000000000a36a6f6281a372656682a96e616d657370616365a365746ca46e616d65a46c6f6164a6696e707574739181a372656682a96e616d657370616365a86d65746167617465a46e616d65ae7765622e6170702e6576656e7473a76f7574707574739181a372656682a96e616d657370616365a86d65746167617465a46e616d65ac7765622e6170702e6d617274a56c696e6b739183a6736f7572636582a96e616d657370616365a86d65746167617465a46e616d65ae7765622e6170702e6576656e7473a674617267657482a96e616d657370616365a86d65746167617465a46e616d65ac7765622e6170702e6d617274a5666c6f77739193a776697369746f72a377686fa4636f7079');
INSERT INTO public.metagate_runs VALUES (1954693243297270829, '\x82a472756e739185a26964d92462356339633234362d303835642d346466622d383062662d383564326338663531366133a474696d65cb41d98c6180000000a86163636570746564cb41dacd83146c4b82a76f7574636f6d6502a47361696486a87265706f72746572ba6f70656e6c696e65616765206a6f6220332065746c206c6f6164a474696d65cb0000000000000000a36a6f6281a372656682a96e616d657370616365a365746ca46e616d65a46c6f6164a6696e707574739181a372656682a96e616d657370616365a86d65746167617465a46e616d65ae7765622e6170702e6576656e7473a76f7574707574739181a372656682a96e616d657370616365a86d65746167617465a46e616d65ac7765622e6170702e6d617274a56c696e6b739183a6736f7572636582a96e616d657370616365a86d65746167617465a46e616d65ae7765622e6170702e6576656e7473a674617267657482a96e616d657370616365a86d65746167617465a46e616d65ac7765622e6170702e6d617274a5666c6f77739193a776697369746f72a377686fa4636f7079a87265636f72646564cb41dacd83146c4b82');
INSERT INTO public.metagate_sightings VALUES (1091843252239483058, 'crawl', '\x0a077765622e61707012096e616d6573706163653a0a61206461746162617365');
INSERT INTO public.metagate_sightings VALUES (7848823441969411999, 'crawl', '\x0a0c7765622e6170702e6d61727412057461626c65320d0a0377686f1206737472696e67');
INSERT INTO public.metagate_sightings VALUES (4229142145805398532, 'crawl', '\x0a0e7765622e6170702e6576656e747312057461626c65220f73333a2f2f7765622f6576656e7473320c0a0269641206737472696e6732110a0776697369746f721206737472696e6732110a07636f756e7472791206737472696e67');
INSERT INTO public.metagate_sightings VALUES (3529671670248480840, 'registration site', '\x0a0d626f617264732e766973697473120964617368626f61726452170a0f6d657461676174652e6465706c6f79120473697465');
INSERT INTO public.metagate_sightings VALUES (4466881557712504804, 'registration site', '\x0a0f66656174757265732e766973697473120a6d6c5f6665617475726552170a0f6d657461676174652e6465706c6f79120473697465e201100a0e0a0677696e646f7712041a023764');
INSERT INTO public.metagate_sightings VALUES (4229142145805398532, 'registration under a mount by site', '\x0a0e7765622e6170702e6576656e747312057461626c6532260a0776697369746f721206737472696e671a06737472696e67320b7069692e76697369746f72da010967726f75703a776562');
INSERT INTO public.metagate_sightings VALUES (7848823441969411999, 'lineage', '\x0a0c7765622e6170702e6d61727412057461626c65');
INSERT INTO public.metagate_sightings VALUES (3529671670248480840, 'lineage', '\x0a0d626f617264732e76697369747312057461626c65');
INSERT INTO public.metagate_sightings VALUES (4229142145805398532, 'lineage', '\x0a0e7765622e6170702e6576656e747312057461626c65');
INSERT INTO public.metagate_sightings VALUES (2485242443102431165, 'lineage', '\x0a0d6a6f62732e65746c2e6c6f616412036a6f62');
INSERT INTO public.metagate_version VALUES ('2');
INSERT INTO public.metagate_versions VALUES (1, 4229142145805398532, 1, 1798704209.3027828, 'd78145b3a213cf746aedcb2e951674e5', '\x0a0e7765622e6170702e6576656e747312057461626c65320c0a0269641206737472696e6732110a0776697369746f721206737472696e67');
INSERT INTO public.metagate_versions VALUES (2, 7848823441969411999, 1, 1798704209.3027828, '095722f3b84cbbfba46c6457b81e9598', '\x0a0c7765622e6170702e6d61727412057461626c65320d0a0377686f1206737472696e67');
INSERT INTO public.metagate_versions VALUES (3, 4229142145805398532, 2, 1798704209.5116484, '9516ec7414552a5835fcf9dc5bc43468', '\x0a0e7765622e6170702e6576656e747312057461626c65220f73333a2f2f7765622f6576656e7473320c0a0269641206737472696e6732110a0776697369746f721206737472696e6732110a07636f756e7472791206737472696e67');
INSERT INTO public.metagate_versions VALUES (4, 3529671670248480840, 1, 1798704209.6144981, '1391876e63685b7da0e6a923dc6c4c10', '\x0a0d626f617264732e766973697473120964617368626f61726452170a0f6d657461676174652e6465706c6f79120473697465');
INSERT INTO public.metagate_versions VALUES (5, 4466881557712504804, 1, 1798704209.6144981, '1391876e63685b7da0e6a923dc6c4c10', '\x0a0f66656174757265732e766973697473120a6d6c5f6665617475726552170a0f6d657461676174652e6465706c6f79120473697465e201100a0e0a0677696e646f7712041a023764');
ALTER TABLE ONLY public.metagate_assets
    ADD CONSTRAINT metagate_assets_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.metagate_changes
    ADD CONSTRAINT metagate_changes_pkey PRIMARY KEY (revision);
ALTER TABLE ONLY public.metagate_crawled
    ADD CONSTRAINT metagate_crawled_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.metagate_crawls
    ADD CONSTRAINT metagate_crawls_pkey PRIMARY KEY (mount);
ALTER TABLE ONLY public.metagate_dead_letters
    ADD CONSTRAINT metagate_dead_letters_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.metagate_edges
    ADD CONSTRAINT metagate_edges_pkey PRIMARY KEY (source, target, reporter);
ALTER TABLE ONLY public.metagate_edits
    ADD CONSTRAINT metagate_edits_pkey PRIMARY KEY (revision, "position");
ALTER TABLE ONLY public.metagate_entries
    ADD CONSTRAINT metagate_entries_pkey PRIMARY KEY (kind, key);
ALTER TABLE ONLY public.metagate_events
    ADD CONSTRAINT metagate_events_pkey PRIMARY KEY (sequence);
ALTER TABLE ONLY public.metagate_head
    ADD CONSTRAINT metagate_head_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.metagate_inbox
    ADD CONSTRAINT metagate_inbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.metagate_leases
    ADD CONSTRAINT metagate_leases_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.metagate_lineage_facts
    ADD CONSTRAINT metagate_lineage_facts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.metagate_lineage_lookups
    ADD CONSTRAINT metagate_lineage_lookups_pkey PRIMARY KEY (key, reporter);
ALTER TABLE ONLY public.metagate_locations
    ADD CONSTRAINT metagate_locations_pkey PRIMARY KEY (asset);
ALTER TABLE ONLY public.metagate_marks
    ADD CONSTRAINT metagate_marks_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.metagate_registrations
    ADD CONSTRAINT metagate_registrations_pkey PRIMARY KEY (deploy, asset);
ALTER TABLE ONLY public.metagate_reports
    ADD CONSTRAINT metagate_reports_pkey PRIMARY KEY (reporter);
ALTER TABLE ONLY public.metagate_runs
    ADD CONSTRAINT metagate_runs_pkey PRIMARY KEY (reporter);
ALTER TABLE ONLY public.metagate_sightings
    ADD CONSTRAINT metagate_sightings_pkey PRIMARY KEY (asset, witness);
ALTER TABLE ONLY public.metagate_usage
    ADD CONSTRAINT metagate_usage_pkey PRIMARY KEY (asset);
ALTER TABLE ONLY public.metagate_version
    ADD CONSTRAINT metagate_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.metagate_versions
    ADD CONSTRAINT metagate_versions_pkey PRIMARY KEY (sequence);
CREATE INDEX ix_metagate_assets_key ON public.metagate_assets USING btree (key);
CREATE INDEX ix_metagate_assets_sequence ON public.metagate_assets USING btree (sequence);
CREATE INDEX ix_metagate_changes_once ON public.metagate_changes USING btree (once);
CREATE INDEX ix_metagate_crawled_mount ON public.metagate_crawled USING btree (mount, id);
CREATE INDEX ix_metagate_crawled_parent ON public.metagate_crawled USING btree (parent, id);
CREATE INDEX ix_metagate_edges_noted ON public.metagate_edges USING btree (target, source, note) WHERE (note <> ''::text);
CREATE INDEX ix_metagate_edges_reporter ON public.metagate_edges USING btree (reporter);
CREATE INDEX ix_metagate_edges_source ON public.metagate_edges USING btree (source, target);
CREATE INDEX ix_metagate_edges_target ON public.metagate_edges USING btree (target);
CREATE INDEX ix_metagate_events_token ON public.metagate_events USING btree (token);
CREATE INDEX ix_metagate_lineage_facts_subject ON public.metagate_lineage_facts USING btree (subject);
CREATE INDEX ix_metagate_lineage_lookups_reporter ON public.metagate_lineage_lookups USING btree (reporter);
CREATE INDEX ix_metagate_locations_key ON public.metagate_locations USING btree (key);
CREATE INDEX ix_metagate_registrations_asset ON public.metagate_registrations USING btree (asset);
CREATE INDEX ix_metagate_registrations_kind ON public.metagate_registrations USING btree (kind);
CREATE INDEX ix_metagate_reports_naming ON public.metagate_reports USING btree (naming);
CREATE INDEX ix_metagate_reports_sequence ON public.metagate_reports USING btree (sequence);
CREATE INDEX ix_metagate_usage_time ON public.metagate_usage USING btree ("time");
CREATE UNIQUE INDEX ix_metagate_versions_asset ON public.metagate_versions USING btree (asset, number);
