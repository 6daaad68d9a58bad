# Save a change while the demo runs, and the next decision follows it.

# Tags inferred from column names, in every mount, so a table made tomorrow is covered too.
classifiers:
  - {tag: pii.email, columns: ["*email*"]}
  - {tag: pii.phone, columns: ["*phone*"]}
  - {tag: pii.birth, columns: ["birth_date", "date_of_birth"]}

# These tags follow column lineage, so a renamed copy is covered too.
propagate: [pii]

tags:
  - {resource: shop.main.customers, column: card, tags: [payment]}
  - {resource: aws.hr, tags: [restricted]}

owners:
  - {resource: shop, owner: "group:shop-team"}
  - {resource: aws.sales, owner: "group:data-platform"}
  - {resource: aws.marts, owner: "group:analytics"}
  - {resource: aws.hr, owner: "group:people-team"}

rules:
  # Who may read what. Anything else is denied.
  - id: owners-manage
    effect: allow
    actions: ["*"]
    principals: [owner]
  - id: analysts-read
    effect: allow
    actions: [select]
    principals: ["group:analysts", "group:finance"]
  - id: support-own-region
    effect: allow
    actions: [select]
    resource: shop.main.customers
    principals: ["group:support"]
    where: "region = :region"

  # A deny outranks an allow. Denying `describe` also hides the name.
  - id: hide-restricted
    effect: deny
    actions: [describe]
    tag: restricted
    principals: ["*"]
    except: [owner]
  - id: no-payment-data
    effect: deny
    actions: [select]
    tag: payment
    principals: ["*"]
    except: ["group:finance", "group:support"]

  # What readers see in place of personal data.
  - {id: hash-email, effect: mask, tag: pii.email, mask: hash, principals: ["*"], except: ["group:support"]}
  - {id: redact-phone, effect: mask, tag: pii.phone, mask: redact, principals: ["*"], except: ["group:support"]}
  - {id: birth-year, effect: mask, tag: pii.birth, mask: year, principals: ["*"]}
  - {id: card-last4, effect: mask, tag: payment, mask: last4, principals: ["*"]}
