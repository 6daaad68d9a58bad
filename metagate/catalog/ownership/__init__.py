"""Who owns what: the directory of teams, reorganisations, and owners that are inherited."""
