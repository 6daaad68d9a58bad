CREATE TABLE public.metagate_assets (
    id bigint NOT NULL,
    name text NOT NULL,
    kind text NOT NULL,
    owner text NOT NULL,
    witness text NOT NULL,
    sequence bigint NOT NULL,
    key text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.metagate_breaches (
    asset bigint NOT NULL,
    kinds text NOT NULL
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
CREATE TABLE public.metagate_confirmations (
    asset bigint NOT NULL,
    column_key text NOT NULL COLLATE pg_catalog."C",
    reviewer text NOT NULL,
    "time" double precision NOT NULL,
    comment text NOT NULL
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
CREATE TABLE public.metagate_definitions (
    asset bigint NOT NULL,
    column_key text NOT NULL COLLATE pg_catalog."C",
    version integer NOT NULL,
    state text NOT NULL COLLATE pg_catalog."C",
    gist text NOT NULL,
    deploys text NOT NULL,
    author text NOT NULL,
    sender text NOT NULL,
    name text NOT NULL,
    column_name text NOT NULL,
    text text NOT NULL,
    base integer NOT NULL,
    "time" double precision NOT NULL,
    reviewer text NOT NULL,
    review_time double precision NOT NULL,
    comment text NOT NULL,
    key text NOT NULL COLLATE pg_catalog."C"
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
CREATE TABLE public.metagate_evidence (
    id bigint NOT NULL,
    asset bigint NOT NULL,
    data bytea NOT NULL
);
CREATE TABLE public.metagate_frequencies (
    asset bigint NOT NULL,
    name text NOT NULL,
    seconds double precision NOT NULL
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
CREATE TABLE public.metagate_offline_checks (
    sequence bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL,
    author text NOT NULL,
    data bytea NOT NULL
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
CREATE TABLE public.metagate_schema_references (
    subject text NOT NULL COLLATE pg_catalog."C",
    number integer NOT NULL,
    referrer bigint NOT NULL
);
CREATE TABLE public.metagate_schemas (
    id bigint NOT NULL,
    digest text NOT NULL COLLATE pg_catalog."C",
    guid text NOT NULL COLLATE pg_catalog."C",
    data bytea NOT NULL
);
CREATE TABLE public.metagate_sightings (
    asset bigint NOT NULL,
    witness text NOT NULL COLLATE pg_catalog."C",
    data bytea NOT NULL
);
CREATE TABLE public.metagate_subject_versions (
    subject text NOT NULL COLLATE pg_catalog."C",
    number integer NOT NULL,
    id bigint NOT NULL,
    deleted boolean NOT NULL
);
CREATE TABLE public.metagate_subjects (
    name text NOT NULL COLLATE pg_catalog."C",
    asset text NOT NULL,
    owner text NOT NULL,
    compatibility text NOT NULL,
    mode text NOT NULL
);
CREATE TABLE public.metagate_team_lists (
    source text NOT NULL COLLATE pg_catalog."C",
    data bytea NOT NULL
);
CREATE TABLE public.metagate_topic_clients (
    topic bigint NOT NULL,
    client bigint NOT NULL,
    name text NOT NULL,
    produces boolean NOT NULL,
    owner text NOT NULL,
    topic_name text NOT NULL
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
INSERT INTO public.metagate_assets VALUES (4466881557712504804, 'features.visits', 'ml_feature', 'group:web', 'registration', 6, 'features.visits');
INSERT INTO public.metagate_assets VALUES (7848823441969411999, 'web.app.mart', 'table', '', 'crawl', 8, 'web.app.mart');
INSERT INTO public.metagate_assets VALUES (3529671670248480840, 'boards.visits', 'dashboard', '', 'registration', 9, 'boards.visits');
INSERT INTO public.metagate_assets VALUES (4229142145805398532, 'web.app.events', 'table', 'group:web', 'crawl', 10, 'web.app.events');
INSERT INTO public.metagate_assets VALUES (2485242443102431165, 'jobs.etl.load', 'job', '', 'lineage', 11, 'jobs.etl.load');
INSERT INTO public.metagate_assets VALUES (3555709410543514360, 'clients.local', 'service', '', 'lineage', 13, 'clients.local');
INSERT INTO public.metagate_assets VALUES (9004135866248807, 'topics.visits', 'topic', '', 'registration', 14, 'topics.visits');
INSERT INTO public.metagate_assets VALUES (8962016536164988241, 'topics.days', 'topic', '', 'registration', 16, 'topics.days');
INSERT INTO public.metagate_changes VALUES (1, 4439601603802223277, 1798706792.4142668, 'load_files', '', 'metagate', '', '', '', 5, 1084);
INSERT INTO public.metagate_changes VALUES (2, 4301850798180155799, 1798706793.3811445, 'put_rules', 'lake', 'local', '', '0e065fd0544a9fd8-1', 'dce3c8637c811deedb5a75fc79380d51', 5, 1388);
INSERT INTO public.metagate_changes VALUES (3, 7176449329772043702, 1798706793.532941, 'annotate', 'lake.sales.orders', 'local', '', '0e065fd0544a9fd8-2', '', 1, 486);
INSERT INTO public.metagate_changes VALUES (4, 4304671518023269630, 1798706793.8606608, 'annotate', 'lake.sales.orders', 'local', '', '0e065fd0544a9fd8-3', '', 1, 353);
INSERT INTO public.metagate_changes VALUES (5, 386340845692861166, 1798706793.9577043, 'set_tags', 'lake.sales.orders', 'local', 'cy', '0e065fd0544a9fd8-4', '', 1, 443);
INSERT INTO public.metagate_changes VALUES (6, 7419058824814135327, 1798706794.0211325, 'delete_rule', 'lake.sales.orders', 'local', '', '0e065fd0544a9fd8-5', '', 1, 361);
INSERT INTO public.metagate_changes VALUES (7, 2134539168311998714, 1798706794.0887897, 'invalidate', '', 'local', '', '0e065fd0544a9fd8-6', '', 0, 133);
INSERT INTO public.metagate_changes VALUES (8, 9103744971154981420, 1798706794.4122677, 'import_tags', 'lake', 'metagate', '', '', '', 2, 488);
INSERT INTO public.metagate_changes VALUES (9, 3288765893455071301, 1798706794.438049, 'scan_links', 'aws', 'metagate', '', '', '', 2, 579);
INSERT INTO public.metagate_changes VALUES (10, 6751667048156605190, 1798706799.001017, 'load_files', '', 'metagate', '', '', '', 4, 833);
INSERT INTO public.metagate_changes VALUES (11, 670790951489477989, 1798706799.0443747, 'load_teams', '', 'metagate', '', '', '', 2, 489);
INSERT INTO public.metagate_changes VALUES (12, 133868218690944327, 1798706800.102028, 'flag_owners', '', 'metagate', '', '', '', 2, 703);
INSERT INTO public.metagate_changes VALUES (13, 1758422813707327366, 1798706801.1165814, 'crawl', 'web', 'metagate', '', '', '', 0, 116);
INSERT INTO public.metagate_changes VALUES (14, 4196765009841462485, 1798706801.7373655, 'crawl', 'web', 'metagate', '', '', '', 0, 116);
INSERT INTO public.metagate_changes VALUES (15, 1409610485910029926, 1798706801.867409, 'put_kind', 'ml_feature', 'local', '', 'f052b7e249c338de-39', '', 1, 373);
INSERT INTO public.metagate_changes VALUES (16, 6891513332412668413, 1798706802.04075, 'register', 'site', 'local', '', 'f052b7e249c338de-40', '', 2, 549);
INSERT INTO public.metagate_changes VALUES (17, 4376071870939065090, 1798706803.0868864, 'propagate_tags', '', 'metagate', '', '', '', 1, 400);
INSERT INTO public.metagate_changes VALUES (18, 3895011138894416232, 1798706803.269626, 'set_tags', 'web.app.mart', 'local', '', 'f052b7e249c338de-59', '', 1, 334);
INSERT INTO public.metagate_changes VALUES (19, 7387837883974872639, 1798706803.5151076, 'reorganize', '', 'local', '', 'f052b7e249c338de-60', '', 1, 338);
INSERT INTO public.metagate_changes VALUES (20, 5361968610619394714, 1798706803.6427674, 'set_compatibility', 'web.app', 'local', '', 'f052b7e249c338de-61', '', 1, 303);
INSERT INTO public.metagate_changes VALUES (21, 6173686037605406119, 1798706803.9331663, 'override', 'web.app.mart', 'local', '', 'f052b7e249c338de-62', '', 2, 940);
INSERT INTO public.metagate_changes VALUES (22, 6816100679382172344, 1798706804.0345535, 'override', 'web.app.events', 'local', '', 'f052b7e249c338de-63', '', 2, 775);
INSERT INTO public.metagate_changes VALUES (23, 1313058111329452864, 1798706804.1919565, 'reconcile_check', 'web.app.mart', 'local', '', 'f052b7e249c338de-64', '', 2, 833);
INSERT INTO public.metagate_changes VALUES (24, 6203703243156566691, 1798706804.3707619, 'register schema', 'visits-value', 'local', '', 'f052b7e249c338de-65', '', 0, 151);
INSERT INTO public.metagate_changes VALUES (25, 2645460392344597927, 1798706804.636899, 'register schema', 'days-value', 'local', '', 'f052b7e249c338de-66', '', 0, 149);
INSERT INTO public.metagate_changes VALUES (26, 2751320014058386882, 1798706804.8512046, 'set_frequency', 'web.app.mart', 'local', '', 'f052b7e249c338de-67', '', 1, 293);
INSERT INTO public.metagate_changes VALUES (27, 2373587859057324479, 1798706804.9589193, 'propose_definition', 'web.app.mart', 'local', '', 'f052b7e249c338de-68', '', 2, 627);
INSERT INTO public.metagate_changes VALUES (28, 8921024547164951251, 1798706805.073671, 'approve_definition', 'web.app.mart', 'local', '', 'f052b7e249c338de-69', '', 2, 566);
INSERT INTO public.metagate_changes VALUES (29, 2604388231323842555, 1798706805.2018418, 'confirm_definition', 'web.app.mart', 'local', '', 'f052b7e249c338de-70', '', 1, 314);
INSERT INTO public.metagate_changes VALUES (30, 5821952024417787793, 1798706805.6143494, 'sample_values', 'web', 'metagate', '', '', '', 1, 336);
INSERT INTO public.metagate_confirmations VALUES (7848823441969411999, '', 'local', 1798706805.204702, '');
INSERT INTO public.metagate_crawled VALUES (1091843252239483058, 2900323323874560826, 'web', 'web.app', 'namespace', 'daeee73310c234687546e8bf', 2, 1798706800.3078985);
INSERT INTO public.metagate_crawled VALUES (7848823441969411999, 1091843252239483058, 'web', 'web.app.mart', 'table', '7365485d6a595f415b107f95', 2, 1798706800.502376);
INSERT INTO public.metagate_crawled VALUES (4229142145805398532, 1091843252239483058, 'web', 'web.app.events', 'table', 'd767fd5afb3faaa920d32a15', 2, 1798706801.6391435);
INSERT INTO public.metagate_crawls VALUES ('web', 2, 0, 2, 14, 1798706801.7393532, '9fb9cbe139a6f02d952d4d2fc5a4019c', '{"state":"complete","start_time":1798706801.4591072,"answering":2,"read":3,"expected":3,"changed":1,"dropped":0,"problems":[],"place":null,"read_by_then":0,"problems_by_then":[]}', '');
INSERT INTO public.metagate_dead_letters VALUES (1, 181, 1798706802.2478387, 'openlineage', 'local', 'the name ''a..b'' has an empty segment', '\x78014d8dc10ac2300c865f457ad58e3a3b75bbca0e82a287dd6487764d65e2bae23a4146dfdda6a808a121c9ff7d9d083cc1b8ea65811433b23b1dcf87b22ac962f639b45d3ca42ce59465942d2bc68a58f3f862f2319a004fd8f70a35ba1120549e51a9c59af23ccde9963740b5542b25b5e48a6d880fe4ad979134a283c18a26fe05ee8e56dca1ccf6edd01bdce8107003021ee1d6d8318e9729867f820e9cb80a07ff16912492f83a60fde8be5ceddf8dd64b2c');
INSERT INTO public.metagate_definitions VALUES (7848823441969411999, '', 1, 'in_force', 'fcfb8d3360423b36c3f3097b950447ac', '[]', 'local', 'local', 'web.app.mart', '', 'One row for each visitor.', 0, 1798706804.9692416, 'local', 1798706805.0879369, '', 'web.app.mart');
INSERT INTO public.metagate_edges VALUES (7848823441969411999, 3529671670248480840, 3709440489107050683, '[["who","","indirect"]]', '');
INSERT INTO public.metagate_edges VALUES (4229142145805398532, 2485242443102431165, 1954693243297270829, '[["visitor","\t6cec9f55eb58779f\twho","copy"]]', '');
INSERT INTO public.metagate_edges VALUES (2485242443102431165, 7848823441969411999, 1954693243297270829, '[["\t6cec9f55eb58779f\twho","who","copy"]]', '');
INSERT INTO public.metagate_edges VALUES (3555709410543514360, 9004135866248807, 5209065846562627288, NULL, 'the schema registry does not tell which fields a client uses');
INSERT INTO public.metagate_edges VALUES (3555709410543514360, 8962016536164988241, 3091960563099503361, NULL, 'the schema registry does not tell which fields a client uses');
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
INSERT INTO public.metagate_edits VALUES (11, 0, 'team', '', NULL, '{"team": "site", "source": "file", "before": null, "after": {"name": "site"}}');
INSERT INTO public.metagate_edits VALUES (11, 1, 'team', '', NULL, '{"team": "web", "source": "file", "before": null, "after": {"name": "web", "contact": "#web"}}');
INSERT INTO public.metagate_edits VALUES (12, 0, 'event', '', NULL, '{"type": "owner_changed", "name": "lake.hr", "affected_owners": ["group:people"], "summary": "Its owner is flagged: \"group:people\" is not a team; expected one of: group:site, group:web"}');
INSERT INTO public.metagate_edits VALUES (12, 1, 'event', '', NULL, '{"type": "owner_changed", "name": "lake.sales.orders", "affected_owners": ["group:sales"], "summary": "Its owner is flagged: \"group:sales\" is not a team; expected one of: group:site, group:web"}');
INSERT INTO public.metagate_edits VALUES (15, 0, 'asset_kind', 'ml_feature', NULL, '{"name":"ml_feature","definition":{"name":"ml_feature","attributes":[{"name":"window","type":"string","required":true}]}}');
INSERT INTO public.metagate_edits VALUES (16, 0, 'registered_tags', 'web.app.events	visitor	19e4daaff8dc', NULL, '{"name":"web.app.events","column":"visitor","deploy":"site","tags":["pii.visitor"]}');
INSERT INTO public.metagate_edits VALUES (16, 1, 'declared', 'web.app.events	67011c1f0b5c', NULL, '{"name":"web.app.events","deploy":"site","asset":"2gEJZ3JvdXA6d2Vi"}');
INSERT INTO public.metagate_edits VALUES (17, 0, 'propagated_tags', 'web.app.mart	who	a6f76803649e', NULL, '{"name":"web.app.mart","column":"who","arrivals":[["pii.visitor","web.app.events","visitor"]],"sources":[["pii.visitor","web.app.events","visitor"]]}');
INSERT INTO public.metagate_edits VALUES (18, 0, 'annotation', 'web.app.mart	who	a6f76803649e', NULL, '{"name":"web.app.mart","column":"who","stopped":["pii.card"]}');
INSERT INTO public.metagate_edits VALUES (19, 0, 'team', '', NULL, '{"team": "site", "source": "reorganized", "before": null, "after": {"name": "site", "successor": "web"}}');
INSERT INTO public.metagate_edits VALUES (20, 0, 'compatibility', 'web.app	', NULL, '{"name":"web.app","mode":"backward_transitive"}');
INSERT INTO public.metagate_edits VALUES (21, 0, 'override', 'web.app.mart	3a19da28214bdd0cc50ff7b9d368c69e', NULL, '{"name":"web.app.mart","reason":"being retired","mode":"backward_transitive","until":1798710403.933222,"changes":[["removed","who","string",""],["added","other","","int32"]],"violations":[["other","backward"],["who","consumers"]],"consumers":["boards.visits"]}');
INSERT INTO public.metagate_edits VALUES (21, 1, 'event', '', NULL, '{"type": "change_overridden", "name": "web.app.mart", "changes": [{"kind": "removed", "column": "who", "before": "string"}, {"kind": "added", "column": "other", "after": "int32"}], "summary": "The gate was overridden for a change to web.app.mart, in mode backward_transitive: being retired"}');
INSERT INTO public.metagate_edits VALUES (22, 0, 'override', 'web.app.events	4bf06400e4e4bb815ef815e236d3ed28', NULL, '{"name":"web.app.events","reason":"being retired","mode":"backward_transitive","until":1798710404.0345926,"dropped":true,"violations":[["","consumers"]],"consumers":["jobs.etl.load","web.app.mart","boards.visits"]}');
INSERT INTO public.metagate_edits VALUES (22, 1, 'event', '', NULL, '{"type": "change_overridden", "name": "web.app.events", "summary": "The gate was overridden for the drop of web.app.events, in mode backward_transitive: being retired"}');
INSERT INTO public.metagate_edits VALUES (23, 0, 'offline_check', '', NULL, '{"id": "00000000000000000000000000000000", "name": "web.app.mart", "author": "local", "check_time": "2030-01-01T00:00:00Z", "snapshot_time": "2030-01-01T00:00:00Z", "reconcile_time": "2026-12-31T08:46:44.178582Z", "offline_verdict": "rejected", "server_verdict": "rejected", "passed": true, "rejection_let_through": true}');
INSERT INTO public.metagate_edits VALUES (23, 1, 'event', '', NULL, '{"type": "check_reconciled", "name": "web.app.mart", "summary": "A change to web.app.mart was let through while Metagate was down: rejected then, rejected now."}');
INSERT INTO public.metagate_edits VALUES (26, 0, 'frequency', '', NULL, '{"name": "web.app.mart", "seconds": 86400.0}');
INSERT INTO public.metagate_edits VALUES (27, 0, 'definition', '', NULL, '{"name": "web.app.mart", "version": 1, "state": "pending", "text": "One row for each visitor."}');
INSERT INTO public.metagate_edits VALUES (27, 1, 'event', '', NULL, '{"type": "definition_proposed", "name": "web.app.mart", "version": 1, "author": "local", "summary": "version 1 of its definition waits for review: \"One row for each visitor.\""}');
INSERT INTO public.metagate_edits VALUES (28, 0, 'definition', '', NULL, '{"name": "web.app.mart", "version": 1, "state": "in_force"}');
INSERT INTO public.metagate_edits VALUES (28, 1, 'event', '', NULL, '{"type": "definition_changed", "name": "web.app.mart", "version": 1, "summary": "version 1 of its definition is in force: \"One row for each visitor.\""}');
INSERT INTO public.metagate_edits VALUES (29, 0, 'definition', '', NULL, '{"name": "web.app.mart", "version": 1, "state": "confirmed"}');
INSERT INTO public.metagate_edits VALUES (30, 0, 'sampled_tags', 'web.app.mart	who	a6f76803649e', NULL, '{"name":"web.app.mart","column":"who","tags":["sampled"],"dismissed":["pii.phone"]}');
INSERT INTO public.metagate_entries VALUES ('file_rule', 'owners', '{"id":"owners","effect":"allow","principals":["owner"],"actions":["*"]}', 1, 'metagate', 1798706792.4142668);
INSERT INTO public.metagate_entries VALUES ('file_rule', 'hide-pii', '{"id":"hide-pii","effect":"mask","principals":["*"],"tag":"pii","except":["group:privacy"],"mask":"hash"}', 1, 'metagate', 1798706792.4142668);
INSERT INTO public.metagate_entries VALUES ('file_tags', 'lake.sales.orders	c3ee2c720c06e9d28d960271d28e473a', '{"resource":"lake.sales.orders","tags":["pii.card"],"column":"card"}', 1, 'metagate', 1798706792.4142668);
INSERT INTO public.metagate_entries VALUES ('file_classifier', '633dcc20150179a60ca706d996a3d1cd', '{"tag":"pii.email","columns":["*email*"]}', 1, 'metagate', 1798706792.4142668);
INSERT INTO public.metagate_entries VALUES ('file_owner', 'lake.hr	cf842fd39864fbc48c4d5f4c19e83a7a', '{"resource":"lake.hr","owner":"group:people"}', 1, 'metagate', 1798706792.4142668);
INSERT INTO public.metagate_entries VALUES ('rule', 'ada', '{"id":"ada","effect":"allow","principals":["user:ada"],"actions":["select"],"resource":"lake.sales.orders","where":"region = ''EU''","description":"Nur für die EU; it''s 100% \\ regional"}', 2, 'local', 1798706793.3811445);
INSERT INTO public.metagate_entries VALUES ('rule', 'no-cost', '{"id":"no-cost","effect":"deny","principals":["*"],"actions":["select"],"resource":"lake.sales.order*","columns":["cost"],"except":["group:finance"],"override":true,"expires":"2999-01-01T00:00:00Z"}', 2, 'local', 1798706793.3811445);
INSERT INTO public.metagate_entries VALUES ('rule', 'secrets', '{"id":"secrets","effect":"mask","principals":["*"],"resource":"lake","tag":"secret","mask":"nullify"}', 2, 'local', 1798706793.3811445);
INSERT INTO public.metagate_entries VALUES ('rule', 'open', '{"id":"open","effect":"filter","principals":["user:ada"],"resource":"lake.sales.orders","where":"id > 0"}', 2, 'local', 1798706793.3811445);
INSERT INTO public.metagate_entries VALUES ('annotation', 'lake.sales.orders		f228a48f5f4a', '{"name":"lake.sales.orders","owner":"group:sales","description":"One row for each order","domain":"sales","sla":"fresh by 06:00 UTC","on_call":"sales-pager","retention":"7 years","certification":"certified"}', 3, 'local', 1798706793.532941);
INSERT INTO public.metagate_entries VALUES ('annotation', 'lake.sales.orders	note	eba93f8ddddb', '{"name":"lake.sales.orders","column":"note","tags":["secret"],"description":"Free text"}', 5, 'cy', 1798706793.9577043);
INSERT INTO public.metagate_entries VALUES ('source_tags', 'lake.sales.orders	phone	14887b60d069', '{"name":"lake.sales.orders","column":"phone","tags":["pii.phone"],"kept":["legacy"]}', 8, 'metagate', 1798706794.4122677);
INSERT INTO public.metagate_entries VALUES ('import', 'lake', '{"mount":"lake","unread":["lake.locked"]}', 8, 'metagate', 1798706794.4122677);
INSERT INTO public.metagate_entries VALUES ('link', 'aws.shared.orders	3d0c0e3e68c23e1b4a48cd4a13848133', '{"name":"aws.shared.orders","database":"sales","table":"orders","catalog_id":"444455556666","region":"us-east-1"}', 9, 'metagate', 1798706794.438049);
INSERT INTO public.metagate_entries VALUES ('catalog', 'aws', '{"mount":"aws","source":"0123456789abcdef","catalog_id":"111122223333","region":"eu-west-1"}', 9, 'metagate', 1798706794.438049);
INSERT INTO public.metagate_entries VALUES ('file_rule', 'all', '{"id":"all","effect":"allow","principals":["*"],"actions":["select"],"resource":"web"}', 10, 'metagate', 1798706799.001017);
INSERT INTO public.metagate_entries VALUES ('file_rule', 'hide', '{"id":"hide","effect":"mask","principals":["*"],"resource":"web","tag":"pii","mask":"hash"}', 10, 'metagate', 1798706799.001017);
INSERT INTO public.metagate_entries VALUES ('file_classifier', 'ddb00a8f3d85efdf868e2a6448dedee5', '{"tag":"pii.iban","columns":["iban"],"builtin":"iban"}', 10, 'metagate', 1798706799.001017);
INSERT INTO public.metagate_entries VALUES ('file_propagation', 'c22e547754a5271668c92a9233687f5d', '{"tag":"pii"}', 10, 'metagate', 1798706799.001017);
INSERT INTO public.metagate_entries VALUES ('asset_kind', 'ml_feature', '{"name":"ml_feature","definition":{"name":"ml_feature","attributes":[{"name":"window","type":"string","required":true}]}}', 15, 'local', 1798706801.867409);
INSERT INTO public.metagate_entries VALUES ('registered_tags', 'web.app.events	visitor	19e4daaff8dc', '{"name":"web.app.events","column":"visitor","deploy":"site","tags":["pii.visitor"]}', 16, 'local', 1798706802.04075);
INSERT INTO public.metagate_entries VALUES ('declared', 'web.app.events	67011c1f0b5c', '{"name":"web.app.events","deploy":"site","asset":"2gEJZ3JvdXA6d2Vi"}', 16, 'local', 1798706802.04075);
INSERT INTO public.metagate_entries VALUES ('propagated_tags', 'web.app.mart	who	a6f76803649e', '{"name":"web.app.mart","column":"who","arrivals":[["pii.visitor","web.app.events","visitor"]],"sources":[["pii.visitor","web.app.events","visitor"]]}', 17, 'metagate', 1798706803.0868864);
INSERT INTO public.metagate_entries VALUES ('annotation', 'web.app.mart	who	a6f76803649e', '{"name":"web.app.mart","column":"who","stopped":["pii.card"]}', 18, 'local', 1798706803.269626);
INSERT INTO public.metagate_entries VALUES ('compatibility', 'web.app	', '{"name":"web.app","mode":"backward_transitive"}', 20, 'local', 1798706803.6427674);
INSERT INTO public.metagate_entries VALUES ('override', 'web.app.mart	3a19da28214bdd0cc50ff7b9d368c69e', '{"name":"web.app.mart","reason":"being retired","mode":"backward_transitive","until":1798710403.933222,"changes":[["removed","who","string",""],["added","other","","int32"]],"violations":[["other","backward"],["who","consumers"]],"consumers":["boards.visits"]}', 21, 'local', 1798706803.9331663);
INSERT INTO public.metagate_entries VALUES ('override', 'web.app.events	4bf06400e4e4bb815ef815e236d3ed28', '{"name":"web.app.events","reason":"being retired","mode":"backward_transitive","until":1798710404.0345926,"dropped":true,"violations":[["","consumers"]],"consumers":["jobs.etl.load","web.app.mart","boards.visits"]}', 22, 'local', 1798706804.0345535);
INSERT INTO public.metagate_entries VALUES ('sampled_tags', 'web.app.mart	who	a6f76803649e', '{"name":"web.app.mart","column":"who","tags":["sampled"],"dismissed":["pii.phone"]}', 30, 'metagate', 1798706805.6143494);
INSERT INTO public.metagate_events VALUES (1, '594d6efc624addbecd101339', 1798706790.2638226, 1, 0, '\x');
INSERT INTO public.metagate_events VALUES (2, '9d6866f8c39e16379c3ca328', 1798706793.3811445, 2, 0, '\x82a56576656e74c41f120e706f6c6963795f6368616e67656422046c616b6550025a056c6f63616ca673636f70657393a46c616b65aa6c616b652e73616c6573b16c616b652e73616c65732e6f7264657273');
INSERT INTO public.metagate_events VALUES (3, '0a6bbae395094f16a95667a8', 1798706793.532941, 3, 0, '\x82a56576656e74c42c120e706f6c6963795f6368616e67656422116c616b652e73616c65732e6f726465727350035a056c6f63616ca673636f70657391b16c616b652e73616c65732e6f7264657273');
INSERT INTO public.metagate_events VALUES (4, '3b3e49f0a740d8cca21cf259', 1798706793.9577043, 5, 0, '\x81a56576656e74c43212097461675f616464656422116c616b652e73616c65732e6f72646572732a046e6f7465320673656372657450055a026379');
INSERT INTO public.metagate_events VALUES (5, '95cb0e9a17fbc7a6a26cbde1', 1798706794.0211325, 6, 0, '\x82a56576656e74c42c120e706f6c6963795f6368616e67656422116c616b652e73616c65732e6f726465727350065a056c6f63616ca673636f70657391b16c616b652e73616c65732e6f7264657273');
INSERT INTO public.metagate_events VALUES (6, '8c80e2b91512273aaddb782e', 1798706799.001017, 10, 0, '\x82a56576656e74c41c120e706f6c6963795f6368616e676564500a5a086d65746167617465a673636f70657392a0a3776562');
INSERT INTO public.metagate_events VALUES (7, '81cb7761a74a4ef67907524c', 1798706800.102028, 12, 0, '\x83a56576656e74c48e120d6f776e65725f6368616e67656422076c616b652e68724a0c67726f75703a70656f706c65500c5a086d657461676174656a5a497473206f776e657220697320666c61676765643a202267726f75703a70656f706c6522206973206e6f742061207465616d3b206578706563746564206f6e65206f663a2067726f75703a736974652c2067726f75703a776562a77265616368657390a56e616d656491ac67726f75703a70656f706c65');
INSERT INTO public.metagate_events VALUES (8, '80047fb8a802a7317b472ddf', 1798706800.102028, 12, 0, '\x83a56576656e74c496120d6f776e65725f6368616e67656422116c616b652e73616c65732e6f72646572734a0b67726f75703a73616c6573500c5a086d657461676174656a59497473206f776e657220697320666c61676765643a202267726f75703a73616c657322206973206e6f742061207465616d3b206578706563746564206f6e65206f663a2067726f75703a736974652c2067726f75703a776562a77265616368657390a56e616d656491ab67726f75703a73616c6573');
INSERT INTO public.metagate_events VALUES (9, '12543dbe0a76509a3872361e', 1798706801.7173226, 13, 3, '\x83a56576656e74c43c120e736368656d615f6368616e676564220e7765622e6170702e6576656e7473380242180a0561646465641207636f756e7472792a06737472696e67a7736368656d6173920103a77265616368657390');
INSERT INTO public.metagate_events VALUES (10, 'be27ef13574c8157388d673f', 1798706802.04075, 16, 3, '\x82a56576656e74c43a12097461675f6164646564220e7765622e6170702e6576656e74732a0776697369746f72320b7069692e76697369746f7250105a056c6f63616cab636f6c756d6e5f74797065a6737472696e67');
INSERT INTO public.metagate_events VALUES (11, 'e5b23377730a30244a7f9e69', 1798706803.0868864, 17, 5, '\x82a56576656e74c43712097461675f6164646564220c7765622e6170702e6d6172742a0377686f320b7069692e76697369746f7250115a086d65746167617465ab636f6c756d6e5f74797065a6737472696e67');
INSERT INTO public.metagate_events VALUES (12, 'f49679d58286c0d603663f43', 1798706803.269626, 18, 5, '\x82a56576656e74c427120e706f6c6963795f6368616e676564220c7765622e6170702e6d61727450125a056c6f63616ca673636f70657391ac7765622e6170702e6d617274');
INSERT INTO public.metagate_events VALUES (13, 'db48101c2890210b0641c7fa', 1798706803.9331663, 21, 5, '\x84a56576656e74c4c612116368616e67655f6f76657272696464656e220c7765622e6170702e6d61727442160a0772656d6f766564120377686f2206737472696e6742150a05616464656412056f746865722a05696e7433324a0967726f75703a77656250155a056c6f63616c6a60546865206761746520776173206f76657272696464656e20666f722061206368616e676520746f207765622e6170702e6d6172742c20696e206d6f6465206261636b776172645f7472616e7369746976653a206265696e672072657469726564a7726561636865739183a7636f6c756d6e7391a377686fa56f776e656480a9696e6865726974656481a967726f75703a7765629192ad626f617264732e766973697473ae7765622e6170702e6576656e7473a56e616d656490a5747970657381a377686fa6737472696e67');
INSERT INTO public.metagate_events VALUES (14, 'dcbb7978b8e0f8adbfcf74dc', 1798706804.0345535, 22, 5, '\x83a56576656e74c49b12116368616e67655f6f76657272696464656e220e7765622e6170702e6576656e74734a0967726f75703a77656250165a056c6f63616c6a62546865206761746520776173206f76657272696464656e20666f72207468652064726f70206f66207765622e6170702e6576656e74732c20696e206d6f6465206261636b776172645f7472616e7369746976653a206265696e672072657469726564a7726561636865739183a7636f6c756d6e7390a56f776e656480a9696e6865726974656481a967726f75703a7765629192ad626f617264732e766973697473ae7765622e6170702e6576656e7473a56e616d656491a967726f75703a776562');
INSERT INTO public.metagate_events VALUES (15, 'a66ab24a4e21f74aa1a98aea', 1798706804.1919565, 23, 5, '\x83a56576656e74c4941210636865636b5f7265636f6e63696c6564220c7765622e6170702e6d6172744a0967726f75703a77656250175a056c6f63616c6a5e41206368616e676520746f207765622e6170702e6d61727420776173206c6574207468726f756768207768696c65204d657461676174652077617320646f776e3a2072656a6563746564207468656e2c2072656a6563746564206e6f772ea7726561636865739183a7636f6c756d6e7390a56f776e656480a9696e6865726974656481a967726f75703a7765629192ad626f617264732e766973697473ae7765622e6170702e6576656e7473a56e616d656490');
INSERT INTO public.metagate_evidence VALUES (1416683699567351690, 3529671670248480840, '\x97cb41dacd859c8ac3ca009090c090c2');
INSERT INTO public.metagate_evidence VALUES (3433568638507256390, 4466881557712504804, '\x97cb41dacd859c8ac3ca009090c090c2');
INSERT INTO public.metagate_evidence VALUES (2579318492954169159, 4229142145805398532, '\x97cb41dacd859c8ac3ca009090c090c2');
INSERT INTO public.metagate_evidence VALUES (5710547475385555781, 7848823441969411999, '\x97cb41dacd859cbc1ea5cf37050f137511bb889197cb41d98c6180000000ab6f70656e6c696e65616765d92462373139373635372d626361622d346462662d623938372d333862306263646134613161c0c0c282a96e616d657370616365a365746ca46e616d65a46c6f616490c090c2');
INSERT INTO public.metagate_frequencies VALUES (7848823441969411999, 'web.app.mart', 86400);
INSERT INTO public.metagate_head VALUES (1, 30, 5821952024417787793);
INSERT INTO public.metagate_inbox VALUES (0, 1, 0, 208, 1798706805.6256568, '\x78018d8d4d0ac2301046f12692ad06d298fee8565c088a2eba932ed27494484d8ba68a941e423c832bcfe1bdec0491e24a183264e67b6f6ef7675182c9b501b983475e2899bf7aa226700663e36b0964d227d3d572bd98c53332ec7f16fae0169c7141994f991733367135702f268f9569e11afb3c438d882094cc1754a811a762cc398d4669463db1652c08c240a990342db92f52471a7980532995bb0536472bce507691da6ab3c3d1b64dd813120dd2da9495fb6e6a97fe1ab2b42b90bf68d2b24565ff829da97b3769de11ab625d');
INSERT INTO public.metagate_leases VALUES ('example', 'a replica', 1798706794.467582);
INSERT INTO public.metagate_lineage_facts VALUES (1263338285341992635, 3529671670248480840, 1, '\x96ad626f617264732e766973697473c2a0a0a090');
INSERT INTO public.metagate_lineage_facts VALUES (820889857961735980, 7848823441969411999, 2, '\x96ac7765622e6170702e6d617274c2a0a0a090');
INSERT INTO public.metagate_lineage_facts VALUES (8345420894174539056, 4229142145805398532, 1, '\x96ae7765622e6170702e6576656e7473c2a0a0a090');
INSERT INTO public.metagate_lineage_facts VALUES (8283157599892014238, 2485242443102431165, 1, '\x96ad6a6f62732e65746c2e6c6f6164c3a36a6f62a0a090');
INSERT INTO public.metagate_lineage_facts VALUES (5026827191598440442, 9004135866248807, 1, '\x96ad746f706963732e766973697473c3a5746f706963a0a090');
INSERT INTO public.metagate_lineage_facts VALUES (1060438757793062243, 3555709410543514360, 2, '\x96ad636c69656e74732e6c6f63616cc2a773657276696365a0a090');
INSERT INTO public.metagate_lineage_facts VALUES (5591184655273611421, 8962016536164988241, 1, '\x96ab746f706963732e64617973c3a5746f706963a0a090');
INSERT INTO public.metagate_locations VALUES (4229142145805398532, 2552275476951556089, false, 'web.app.events');
INSERT INTO public.metagate_marks VALUES ('files', '1ba0a03fe7b12deefbf5b23293e8aa2a');
INSERT INTO public.metagate_marks VALUES ('files 6a6cbe157c441dc0acfb69bc56442962', '1ba0a03fe7b12deefbf5b23293e8aa2a');
INSERT INTO public.metagate_marks VALUES ('teams', '081452acf93fc0d6d3e896305e8d0529');
INSERT INTO public.metagate_marks VALUES ('teams a9453ce0a09c53465c80221e18e58806', '081452acf93fc0d6d3e896305e8d0529');
INSERT INTO public.metagate_marks VALUES ('ingestion turn', '8fb37c490d00d4e7');
INSERT INTO public.metagate_marks VALUES ('last dead letter', '1');
INSERT INTO public.metagate_marks VALUES ('propagation', '{"setup":"91c6cc6d2b1e22af728f613dbe5d8388","position":[18,3895011138894416232],"edges":2,"assets":11,"swept":0,"sweep_end":0}');
INSERT INTO public.metagate_marks VALUES ('owners flagged', '["group:people", "group:sales"]');
INSERT INTO public.metagate_marks VALUES ('teams revalidated', '5ed85b326ba3eb0dcdf73312e225118a');
INSERT INTO public.metagate_marks VALUES ('registry last id', '2');
INSERT INTO public.metagate_marks VALUES ('lineage locations', ' 16');
INSERT INTO public.metagate_marks VALUES ('events progress', '["", 1, 23, 5]');
INSERT INTO public.metagate_marks VALUES ('lineage views', ' 37050f137511bb88 16');
INSERT INTO public.metagate_offline_checks VALUES (1, '00000000000000000000000000000000', 'web.app.mart', 'local', '\x7801e3523020008478ca5393f4120b0af472138b4aa45873f293137394d8381a36be6f63d782d246dc1c5fd6dcb8c926f0e1f1e4502b092e143d421c45a959a9c925a9294e57187149490927252667972716a5c4971425e61567966496a56ae5087126e7e71597e6a616154bd97a962894e797e6a42824a52aa414e51714a4a628e4172914a5e625e6a6a6e82824959628641603f9894025950a49f940d38af5ca32818615eb2929f8e697a52a00990a702315f2d3d280220a699945c5257a46a65cbc287a843853128b33c042529ce945f9a50556c0b030e28305486a596a5e49b103a30763022300f0666d7b');
INSERT INTO public.metagate_registrations VALUES ('site', 3529671670248480840, 'boards.visits', 'dashboard', '', '', '\x0a1a0a0d626f617264732e766973697473120964617368626f61726412130a0c7765622e6170702e6d6172741a0377686f');
INSERT INTO public.metagate_registrations VALUES ('site', 4466881557712504804, 'features.visits', 'ml_feature', '', '', '\x0a3c0a0f66656174757265732e766973697473120a6d6c5f66656174757265da010967726f75703a776562e201100a0e0a0677696e646f7712041a023764');
INSERT INTO public.metagate_registrations VALUES ('site', 4229142145805398532, 'web.app.events', 'table', '', '', '\x0a4b0a0e7765622e6170702e6576656e747312057461626c6532260a0776697369746f721206737472696e671a06737472696e67320b7069692e76697369746f72da010967726f75703a776562');
INSERT INTO public.metagate_reports VALUES (3709440489107050683, 1, 1798706802.144253, 3964591623212481416, 534827386419990147, '\x929092cf0b6462f9ff87b72ccf1188477a20f5e6bb', '\x83a87265706f72746572bf726567697374726174696f6e207369746509626f617264732e766973697473a474696d65cb0000000000000000a56c696e6b739183a6736f7572636582a96e616d657370616365a86d65746167617465a46e616d65ac7765622e6170702e6d617274a674617267657482a96e616d657370616365a86d65746167617465a46e616d65ad626f617264732e766973697473a5666c6f77739193a377686fa0a8696e646972656374');
INSERT INTO public.metagate_reports VALUES (1954693243297270829, 2, 1798706802.204974, 3964591623212481416, 6772147022175523734, '\x929093cf73d0e4165a656d30cf0b6462f9ff87b72ccf72f3aff37824049e', '\x86a87265706f72746572ba6f70656e6c696e65616765206a6f6220332065746c206c6f6164a474696d65cb0000000000000000a36a6f6281a372656682a96e616d657370616365a365746ca46e616d65a46c6f6164a6696e707574739181a372656682a96e616d657370616365a86d65746167617465a46e616d65ae7765622e6170702e6576656e7473a76f7574707574739181a372656682a96e616d657370616365a86d65746167617465a46e616d65ac7765622e6170702e6d617274a56c696e6b739183a6736f7572636582a96e616d657370616365a86d65746167617465a46e616d65ae7765622e6170702e6576656e7473a674617267657482a96e616d657370616365a86d65746167617465a46e616d65ac7765622e6170702e6d617274a5666c6f77739193a776697369746f72a377686fa4636f7079');
INSERT INTO public.metagate_reports VALUES (5209065846562627288, 3, 1798706804.4886644, 3964591623212481416, 2687527857481270733, '\x929092cf0eb76f6e884fdd63cf45c2e0b28e7fdffa', '\x85a87265706f72746572d92d726567697374727920393030343133353836363234383830372033353535373039343130353433353134333630a474696d65cb0000000000000000a6696e707574739182a372656682a96e616d657370616365a86d65746167617465a46e616d65ad636c69656e74732e6c6f63616ca46b696e64a773657276696365a76f7574707574739182a372656682a96e616d657370616365a86d65746167617465a46e616d65ad746f706963732e766973697473a46b696e64a5746f706963a56c696e6b739183a6736f7572636582a96e616d657370616365a86d65746167617465a46e616d65ad636c69656e74732e6c6f63616ca674617267657482a96e616d657370616365a86d65746167617465a46e616d65ad746f706963732e766973697473a46e6f7465d93c74686520736368656d6120726567697374727920646f6573206e6f742074656c6c207768696368206669656c6473206120636c69656e742075736573');
INSERT INTO public.metagate_reports VALUES (3091960563099503361, 4, 1798706804.7415261, 3964591623212481416, 9118368942782093221, '\x929092cf0eb76f6e884fdd63cf4d97e0d21332d09d', '\x85a87265706f72746572d930726567697374727920383936323031363533363136343938383234312033353535373039343130353433353134333630a474696d65cb0000000000000000a6696e707574739182a372656682a96e616d657370616365a86d65746167617465a46e616d65ad636c69656e74732e6c6f63616ca46b696e64a773657276696365a76f7574707574739182a372656682a96e616d657370616365a86d65746167617465a46e616d65ab746f706963732e64617973a46b696e64a5746f706963a56c696e6b739183a6736f7572636582a96e616d657370616365a86d65746167617465a46e616d65ad636c69656e74732e6c6f63616ca674617267657482a96e616d657370616365a86d65746167617465a46e616d65ab746f706963732e64617973a46e6f7465d93c74686520736368656d6120726567697374727920646f6573206e6f742074656c6c207768696368206669656c6473206120636c69656e742075736573');
INSERT INTO public.metagate_runs VALUES (1954693243297270829, '\x83a472756e739185a26964d92462373139373635372d626361622d346462662d623938372d333862306263646134613161a474696d65cb41d98c6180000000a86163636570746564cb41dacd859c8d1e4ba76f7574636f6d6502a47361696486a87265706f72746572ba6f70656e6c696e65616765206a6f6220332065746c206c6f6164a474696d65cb0000000000000000a36a6f6281a372656682a96e616d657370616365a365746ca46e616d65a46c6f6164a6696e707574739181a372656682a96e616d657370616365a86d65746167617465a46e616d65ae7765622e6170702e6576656e7473a76f7574707574739181a372656682a96e616d657370616365a86d65746167617465a46e616d65ac7765622e6170702e6d617274a56c696e6b739183a6736f7572636582a96e616d657370616365a86d65746167617465a46e616d65ae7765622e6170702e6576656e7473a674617267657482a96e616d657370616365a86d65746167617465a46e616d65ac7765622e6170702e6d617274a5666c6f77739193a776697369746f72a377686fa4636f7079a87265636f72646564cb41dacd859c8d1e4ba870726f67726573739196d92462373139373635372d626361622d346462662d623938372d333862306263646134613161cb0000000000000000cb41d98c6180000000cb0000000000000000c290');
INSERT INTO public.metagate_schema_references VALUES ('visits-value', 1, 2);
INSERT INTO public.metagate_schemas VALUES (1, 'e012c6cd5dc572bb2a015b1894d43cd3', '68da2892-7fdb-ba63-8a30-ac94bacee7c1', '\x85a474797065a44156524fa474657874d94f7b2274797065223a20227265636f7264222c20226e616d65223a20225669736974222c20226669656c6473223a205b7b226e616d65223a20226964222c202274797065223a20226c6f6e67227d5d7da6646967657374d9206530313263366364356463353732626232613031356231383934643433636433a467756964d92436386461323839322d376664622d626136332d386133302d616339346261636565376331a57368617065c41332110a0269641205696e7436341a046c6f6e67');
INSERT INTO public.metagate_schemas VALUES (2, '6646757b86d78d1f492ab1b40edf3189', '6f51ce15-441b-e826-0eb1-f4413438571a', '\x86a474797065a44156524fa474657874d9517b2274797065223a20227265636f7264222c20226e616d65223a2022446179222c20226669656c6473223a205b7b226e616d65223a20226669727374222c202274797065223a20225669736974227d5d7daa7265666572656e6365739183a46e616d65a55669736974a77375626a656374ac7669736974732d76616c7565a776657273696f6e01a6646967657374d9203636343637353762383664373864316634393261623162343065646633313839a467756964d92436663531636531352d343431622d653832362d306562312d663434313334333835373161a57368617065c42232200a05666972737412107374727563743c696420696e7436343e1a055669736974');
INSERT INTO public.metagate_sightings VALUES (1091843252239483058, 'crawl', '\x0a077765622e61707012096e616d6573706163653a0a61206461746162617365');
INSERT INTO public.metagate_sightings VALUES (7848823441969411999, 'crawl', '\x0a0c7765622e6170702e6d61727412057461626c65320d0a0377686f1206737472696e67');
INSERT INTO public.metagate_sightings VALUES (4229142145805398532, 'crawl', '\x0a0e7765622e6170702e6576656e747312057461626c65220f73333a2f2f7765622f6576656e7473320c0a0269641206737472696e6732110a0776697369746f721206737472696e6732110a07636f756e7472791206737472696e67');
INSERT INTO public.metagate_sightings VALUES (3529671670248480840, 'registration site', '\x0a0d626f617264732e766973697473120964617368626f61726452170a0f6d657461676174652e6465706c6f79120473697465');
INSERT INTO public.metagate_sightings VALUES (4466881557712504804, 'registration site', '\x0a0f66656174757265732e766973697473120a6d6c5f6665617475726552170a0f6d657461676174652e6465706c6f79120473697465da010967726f75703a776562e201100a0e0a0677696e646f7712041a023764');
INSERT INTO public.metagate_sightings VALUES (4229142145805398532, 'registration under a mount by site', '\x0a0e7765622e6170702e6576656e747312057461626c6532260a0776697369746f721206737472696e671a06737472696e67320b7069692e76697369746f72da010967726f75703a776562');
INSERT INTO public.metagate_sightings VALUES (7848823441969411999, 'lineage', '\x0a0c7765622e6170702e6d61727412057461626c65');
INSERT INTO public.metagate_sightings VALUES (3529671670248480840, 'lineage', '\x0a0d626f617264732e76697369747312057461626c65');
INSERT INTO public.metagate_sightings VALUES (4229142145805398532, 'lineage', '\x0a0e7765622e6170702e6576656e747312057461626c65');
INSERT INTO public.metagate_sightings VALUES (2485242443102431165, 'lineage', '\x0a0d6a6f62732e65746c2e6c6f616412036a6f62');
INSERT INTO public.metagate_sightings VALUES (9004135866248807, 'registration', '\x0a0d746f706963732e7669736974731205746f7069631a046176726f32110a0269641205696e7436341a046c6f6e67520e0a09736368656d615f696412013152170a077375626a656374120c7669736974732d76616c75659a010101');
INSERT INTO public.metagate_sightings VALUES (3555709410543514360, 'lineage', '\x0a0d636c69656e74732e6c6f63616c120773657276696365');
INSERT INTO public.metagate_sightings VALUES (9004135866248807, 'lineage', '\x0a0d746f706963732e7669736974731205746f706963');
INSERT INTO public.metagate_sightings VALUES (8962016536164988241, 'registration', '\x0a0b746f706963732e646179731205746f7069631a046176726f32200a05666972737412107374727563743c696420696e7436343e1a055669736974520e0a09736368656d615f696412013252150a077375626a656374120a646179732d76616c75659a010101');
INSERT INTO public.metagate_sightings VALUES (8962016536164988241, 'lineage', '\x0a0b746f706963732e646179731205746f706963');
INSERT INTO public.metagate_subject_versions VALUES ('visits-value', 1, 1, false);
INSERT INTO public.metagate_subject_versions VALUES ('days-value', 1, 2, false);
INSERT INTO public.metagate_subjects VALUES ('visits-value', 'topics.visits', 'administrators', '', '');
INSERT INTO public.metagate_subjects VALUES ('days-value', 'topics.days', 'administrators', '', '');
INSERT INTO public.metagate_team_lists VALUES ('file', '\x5b7b226e616d65223a2273697465227d2c7b226e616d65223a22776562222c22636f6e74616374223a2223776562227d5d');
INSERT INTO public.metagate_team_lists VALUES ('reorganized', '\x5b7b226e616d65223a2273697465222c22737563636573736f72223a22776562227d5d');
INSERT INTO public.metagate_topic_clients VALUES (9004135866248807, 3555709410543514360, 'clients.local', true, '', 'topics.visits');
INSERT INTO public.metagate_topic_clients VALUES (8962016536164988241, 3555709410543514360, 'clients.local', true, '', 'topics.days');
INSERT INTO public.metagate_usage VALUES (7848823441969411999, 'web.app.mart', 3.999997636351573, 1798706805.2375042);
INSERT INTO public.metagate_version VALUES ('3');
INSERT INTO public.metagate_versions VALUES (1, 4229142145805398532, 1, 1798706800.679661, 'd78145b3a213cf746aedcb2e951674e5', '\x0a0e7765622e6170702e6576656e747312057461626c65320c0a0269641206737472696e6732110a0776697369746f721206737472696e67');
INSERT INTO public.metagate_versions VALUES (2, 7848823441969411999, 1, 1798706800.679661, '095722f3b84cbbfba46c6457b81e9598', '\x0a0c7765622e6170702e6d61727412057461626c65320d0a0377686f1206737472696e67');
INSERT INTO public.metagate_versions VALUES (3, 4229142145805398532, 2, 1798706801.7173226, '9516ec7414552a5835fcf9dc5bc43468', '\x0a0e7765622e6170702e6576656e747312057461626c65220f73333a2f2f7765622f6576656e7473320c0a0269641206737472696e6732110a0776697369746f721206737472696e6732110a07636f756e7472791206737472696e67');
INSERT INTO public.metagate_versions VALUES (4, 3529671670248480840, 1, 1798706802.1007555, '1391876e63685b7da0e6a923dc6c4c10', '\x0a0d626f617264732e766973697473120964617368626f61726452170a0f6d657461676174652e6465706c6f79120473697465');
INSERT INTO public.metagate_versions VALUES (5, 4466881557712504804, 1, 1798706802.1007555, '1391876e63685b7da0e6a923dc6c4c10', '\x0a0f66656174757265732e766973697473120a6d6c5f6665617475726552170a0f6d657461676174652e6465706c6f79120473697465da010967726f75703a776562e201100a0e0a0677696e646f7712041a023764');
INSERT INTO public.metagate_versions VALUES (6, 9004135866248807, 1, 1798706804.453546, '130f7fb998d14e899a9a33a751c5e4d0', '\x0a0d746f706963732e7669736974731205746f7069631a046176726f32110a0269641205696e7436341a046c6f6e6752170a077375626a656374120c7669736974732d76616c7565520e0a09736368656d615f69641201319a010101');
INSERT INTO public.metagate_versions VALUES (7, 8962016536164988241, 1, 1798706804.7020478, '0e5576aa4eb60e50ca2d6a007b0a53c6', '\x0a0b746f706963732e646179731205746f7069631a046176726f32200a05666972737412107374727563743c696420696e7436343e1a05566973697452150a077375626a656374120a646179732d76616c7565520e0a09736368656d615f69641201329a010101');
ALTER TABLE ONLY public.metagate_assets
    ADD CONSTRAINT metagate_assets_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.metagate_breaches
    ADD CONSTRAINT metagate_breaches_pkey PRIMARY KEY (asset);
ALTER TABLE ONLY public.metagate_changes
    ADD CONSTRAINT metagate_changes_pkey PRIMARY KEY (revision);
ALTER TABLE ONLY public.metagate_confirmations
    ADD CONSTRAINT metagate_confirmations_pkey PRIMARY KEY (asset, column_key);
ALTER TABLE ONLY public.metagate_crawled
    ADD CONSTRAINT metagate_crawled_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.metagate_crawls
    ADD CONSTRAINT metagate_crawls_pkey PRIMARY KEY (mount);
ALTER TABLE ONLY public.metagate_dead_letters
    ADD CONSTRAINT metagate_dead_letters_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.metagate_definitions
    ADD CONSTRAINT metagate_definitions_pkey PRIMARY KEY (asset, column_key, version);
ALTER TABLE ONLY public.metagate_edges
    ADD CONSTRAINT metagate_edges_pkey PRIMARY KEY (source, target, reporter);
ALTER TABLE ONLY public.metagate_edits
    ADD CONSTRAINT metagate_edits_pkey PRIMARY KEY (revision, "position");
ALTER TABLE ONLY public.metagate_entries
    ADD CONSTRAINT metagate_entries_pkey PRIMARY KEY (kind, key);
ALTER TABLE ONLY public.metagate_events
    ADD CONSTRAINT metagate_events_pkey PRIMARY KEY (sequence);
ALTER TABLE ONLY public.metagate_evidence
    ADD CONSTRAINT metagate_evidence_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.metagate_frequencies
    ADD CONSTRAINT metagate_frequencies_pkey PRIMARY KEY (asset);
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
ALTER TABLE ONLY public.metagate_offline_checks
    ADD CONSTRAINT metagate_offline_checks_pkey PRIMARY KEY (sequence);
ALTER TABLE ONLY public.metagate_registrations
    ADD CONSTRAINT metagate_registrations_pkey PRIMARY KEY (deploy, asset);
ALTER TABLE ONLY public.metagate_reports
    ADD CONSTRAINT metagate_reports_pkey PRIMARY KEY (reporter);
ALTER TABLE ONLY public.metagate_runs
    ADD CONSTRAINT metagate_runs_pkey PRIMARY KEY (reporter);
ALTER TABLE ONLY public.metagate_schema_references
    ADD CONSTRAINT metagate_schema_references_pkey PRIMARY KEY (subject, number, referrer);
ALTER TABLE ONLY public.metagate_schemas
    ADD CONSTRAINT metagate_schemas_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.metagate_sightings
    ADD CONSTRAINT metagate_sightings_pkey PRIMARY KEY (asset, witness);
ALTER TABLE ONLY public.metagate_subject_versions
    ADD CONSTRAINT metagate_subject_versions_pkey PRIMARY KEY (subject, number);
ALTER TABLE ONLY public.metagate_subjects
    ADD CONSTRAINT metagate_subjects_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.metagate_team_lists
    ADD CONSTRAINT metagate_team_lists_pkey PRIMARY KEY (source);
ALTER TABLE ONLY public.metagate_topic_clients
    ADD CONSTRAINT metagate_topic_clients_pkey PRIMARY KEY (topic, client);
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
CREATE INDEX ix_metagate_definitions_key ON public.metagate_definitions USING btree (key, asset, column_key, version);
CREATE INDEX ix_metagate_edges_noted ON public.metagate_edges USING btree (target, source, note) WHERE (note <> ''::text);
CREATE INDEX ix_metagate_edges_reporter ON public.metagate_edges USING btree (reporter);
CREATE INDEX ix_metagate_edges_source ON public.metagate_edges USING btree (source, target);
CREATE INDEX ix_metagate_edges_target ON public.metagate_edges USING btree (target);
CREATE INDEX ix_metagate_events_token ON public.metagate_events USING btree (token);
CREATE INDEX ix_metagate_evidence_asset ON public.metagate_evidence USING btree (asset);
CREATE INDEX ix_metagate_lineage_facts_subject ON public.metagate_lineage_facts USING btree (subject);
CREATE INDEX ix_metagate_lineage_lookups_reporter ON public.metagate_lineage_lookups USING btree (reporter);
CREATE INDEX ix_metagate_locations_key ON public.metagate_locations USING btree (key);
CREATE UNIQUE INDEX ix_metagate_offline_checks_id ON public.metagate_offline_checks USING btree (id);
CREATE INDEX ix_metagate_registrations_asset ON public.metagate_registrations USING btree (asset);
CREATE INDEX ix_metagate_registrations_kind ON public.metagate_registrations USING btree (kind);
CREATE INDEX ix_metagate_reports_naming ON public.metagate_reports USING btree (naming);
CREATE INDEX ix_metagate_reports_sequence ON public.metagate_reports USING btree (sequence);
CREATE INDEX ix_metagate_schema_references_referrer ON public.metagate_schema_references USING btree (referrer);
CREATE INDEX ix_metagate_schemas_digest ON public.metagate_schemas USING btree (digest);
CREATE INDEX ix_metagate_schemas_guid ON public.metagate_schemas USING btree (guid);
CREATE INDEX ix_metagate_subject_versions_id ON public.metagate_subject_versions USING btree (id);
CREATE INDEX ix_metagate_usage_time ON public.metagate_usage USING btree ("time");
CREATE UNIQUE INDEX ix_metagate_versions_asset ON public.metagate_versions USING btree (asset, number);
