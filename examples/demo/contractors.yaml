# A rule for the API. Run: metagate rule put contractors.yaml
id: contractors-read-products
effect: allow
actions: [select]
resource: shop.main.products
principals: ["group:contractors"]
