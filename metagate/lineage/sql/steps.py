"""What each kind of expression does to the values that go into it."""

from sqlglot import exp

from metagate.lineage.statements import How

_COUNTS = (exp.Count, exp.CountIf, exp.ApproxDistinct, exp.RegrCount)
_HASHES = (
    *(exp.MD5, exp.MD5Digest, exp.MD5NumberLower64, exp.MD5NumberUpper64, exp.StandardHash, exp.HashAgg),
    *(exp.SHA, exp.SHA1Digest, exp.SHA2, exp.SHA2Digest, exp.FarmFingerprint, exp.CityHash64),
)
_HASH_NAMES = frozenset(
    {
        *("hash", "hashbytes", "hashtext", "ora_hash", "digest", "checksum", "crc32", "mask_hash"),
        *("md5_number", "sha224", "sha256", "sha384", "sha512", "siphash64", "siphash128", "fnv_hash"),
        *("murmur3", "xxhash32", "xxhash64", "spooky_hash_v2_32", "spooky_hash_v2_64"),
        *("hmac", "hmac_md5", "hmac_sha1", "hmac_sha256", "hmac_sha512"),
    }
)
_UNCHANGED = (exp.Alias, exp.Paren)
_CHOOSING_ROWS = (exp.Where, exp.Ordered, exp.Exists, exp.WindowSpec)


def step_of(node: exp.Expr) -> How:
    """Tags stop at all but `copy` and `transform`, so whatever is not known to hide a value is the latter."""
    if isinstance(node, _UNCHANGED):
        return "copy"
    if isinstance(node, exp.Ordered) and node.parent and isinstance(node.parent.parent, exp.WithinGroup):
        # `mode()` and the percentiles give one of the values that they are ordered by.
        return "transform"
    if isinstance(node, _CHOOSING_ROWS):
        return "indirect"
    if isinstance(node.parent, exp.Dot) and node.arg_key == "expression":
        # A function in a schema is someone's own, whatever its name.
        return "transform"
    if isinstance(node, _COUNTS):
        return "count"
    if isinstance(node, _HASHES):
        return "mask"
    if isinstance(node, exp.Anonymous):
        name = node.name.lower()
        # Further arguments of `mask` can keep the characters as they are.
        if name in _HASH_NAMES or (name == "mask" and len(node.expressions) == 1):
            return "mask"
    return "transform"
