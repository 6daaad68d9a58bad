"""The policy's semantics with no index and no shortcuts: every rule is tried against every column.

It shares no code with the engine. Policies are dicts as in a file, with names that need no quotes.
"""

import re
from datetime import datetime
from fnmatch import fnmatchcase

STRENGTH = ["last4", "year", "hash", "redact", "nullify"]
ORDER = [("deny", True), ("allow", True), ("deny", False), ("allow", False)]


class Naive:
    def __init__(self, policy, folding_mounts, principal, resource, now):
        self.policy = policy
        self.path = resource.split(".")
        self.folds = self.path[0].lower() in folding_mounts
        self.principal = principal
        self.now = now
        self.folding_mounts = folding_mounts
        self.bearing = {}
        self.stored = [entry for entry in policy.get("inferred", ()) if self.covers(entry["resource"], True)]

    def targets(self, links):
        """`links` are pairs of names: a link and a target."""
        own = ".".join(self.path)
        reached = {own.lower(): own}
        for _ in links:
            for name in list(reached.values()):
                for link, target in links:
                    if f"{name.lower()}.".startswith(f"{link.lower()}."):
                        reached.setdefault((further := target + name[len(link) :]).lower(), further)
        return [
            Naive(self.policy, self.folding_mounts, self.principal, name, self.now)
            for name in reached.values()
            if name != own
        ]

    def covers(self, resource, ignore_case):
        pattern = resource.split(".") if resource else []
        spell = str.lower if ignore_case else str
        return len(pattern) <= len(self.path) and all(
            fnmatchcase(spell(name), spell(segment))
            for segment, name in zip(pattern, self.path, strict=False)
        )

    def is_named(self, principals):
        own = [f"user:{self.principal['user']}", *(f"group:{group}" for group in self.principal["groups"])]
        owners = [entry for entry in self.policy["owners"] if self.covers(entry["resource"], self.folds)]
        nearest = max(owners, key=lambda entry: entry["resource"].count("."), default={"owner": None})
        return any(
            name == "*" or (nearest["owner"] if name == "owner" else name) in own for name in principals
        )

    def placed_tags(self, column, ignore_case):
        spell = str.lower if ignore_case else str
        return [
            tag
            for entry in self.policy["tags"]
            if self.covers(entry["resource"], ignore_case) and spell(entry.get("column", "")) == spell(column)
            for tag in entry["tags"]
        ]

    def stored_tags(self, column):
        """Those from sources, registrations, samples and lineage, which no policy file can give."""
        return [
            tag
            for entry in self.stored
            if entry.get("column", "").lower() == column.lower()
            for tag in entry["tags"]
        ]

    def inferred_tags(self, names):
        return [
            classifier["tag"]
            for classifier in self.policy["classifiers"]
            for pattern in classifier["columns"]
            if any(fnmatchcase(name.lower(), pattern.lower()) for name in names)
        ]

    def nested_tags(self, type_text):
        return self.inferred_tags(re.findall(r"[<,](\w+) ", type_text))

    def bears_on(self, rule, action):
        actions = rule.get("actions", ["*"])
        implied = (rule["effect"] == "allow" and action == "describe") or (
            rule["effect"] == "deny" and "describe" in actions
        )
        return (
            ("*" in actions or action in actions or implied)
            and self.covers(rule.get("resource"), self.folds or rule["effect"] != "allow")
            and self.is_named(rule["principals"])
            and not self.is_named(rule.get("except", []))
            and ("expires" not in rule or self.now < datetime.fromisoformat(rule["expires"]).timestamp())
        )

    def is_asset_wide(self, rule):
        ignore_case = self.folds or rule["effect"] != "allow"
        tags = self.placed_tags("", ignore_case) + (self.stored_tags("") if rule["effect"] != "allow" else [])
        return "columns" not in rule and ("tag" not in rule or has_tag(rule, tags))

    def covers_column(self, rule, column, type_text=""):
        restricts = rule["effect"] != "allow"
        ignore_case = self.folds or restricts
        spell = str.lower if ignore_case else str
        if "columns" in rule and spell(column) not in map(spell, rule["columns"]):
            return False
        tags = self.placed_tags("", ignore_case) + self.placed_tags(column, ignore_case)
        if restricts:
            tags += self.inferred_tags([column]) + self.nested_tags(type_text)
            tags += self.stored_tags("") + self.stored_tags(column)
        return "tag" not in rule or has_tag(rule, tags)

    def rules_for(self, action):
        if action not in self.bearing:
            self.bearing[action] = [rule for rule in self.policy["rules"] if self.bears_on(rule, action)]
        return self.bearing[action]

    def rules_on(self, action, column=None, type_text=""):
        """Those that cover a column, or the asset as a whole."""
        return [
            rule
            for rule in self.rules_for(action)
            if (self.covers_column(rule, column, type_text) if column else self.is_asset_wide(rule))
        ]

    def column_allows(self, action):
        known = [entry["column"] for entry in self.policy["tags"] if "column" in entry]
        return [
            rule
            for rule in self.rules_for(action)
            if rule["effect"] == "allow"
            and action in ("select", "describe")
            and not self.is_asset_wide(rule)
            and any(self.covers_column(rule, column) for column in rule.get("columns", known))
        ]

    def decide(self, action, columns, types, links=()):
        """`rows` is a list of clauses that must all hold, each a list of `where`s of which one must."""
        targets = self.targets(links)
        wide, *theirs = (side.rules_on(action) for side in (self, *targets))
        rows = [[rule] for rule in with_restrictions(wide, theirs) if rule["effect"] == "filter"]
        denied, masks = [], {}
        for column in columns:
            type_text = types.get(column, "")
            own, *others = (side.rules_on(action, column, type_text) for side in (self, *targets))
            if not wins_through(own, others):
                denied.append(column)
                continue
            rows.append([rule for rule in own if rule["effect"] == "allow"])
            kinds = [
                "nullify" if "tag" in rule and has_tag(rule, self.nested_tags(type_text)) else rule["mask"]
                for rule in with_restrictions(own, others)
                if rule["effect"] == "mask"
            ]
            if kinds:
                masks[column] = max(kinds, key=STRENGTH.index)
        allowed = not denied
        if not columns:
            narrow = self.column_allows(action)
            others = [side.rules_on(action) + side.column_allows(action) for side in targets]
            allowed = wins_through(wide + narrow, others)
            wide_allows = [rule for rule in wide if rule["effect"] == "allow"]
            rows += [wide_allows] if wide_allows else [[rule] for rule in narrow]
        rows = [[rule.get("where", "TRUE") for rule in clause] for clause in rows]
        return {"allowed": allowed, "denied": denied, "masks": masks, "rows": rows}


def with_restrictions(own, targets):
    return own + [rule for rules in targets for rule in rules if rule["effect"] != "allow"]


def wins_through(own, targets):
    """A target's deny has to be beaten on the link and on the target."""
    denying = [rules for rules in targets if any(rule["effect"] == "deny" for rule in rules)]
    return wins(with_restrictions(own, targets)) and all(map(wins, denying))


def has_tag(rule, tags):
    return any(f"{tag.lower()}.".startswith(f"{rule['tag'].lower()}.") for tag in tags)


def wins(rules):
    present = {(rule["effect"], rule.get("override", False)) for rule in rules}
    return next((effect for effect, override in ORDER if (effect, override) in present), "deny") == "allow"
