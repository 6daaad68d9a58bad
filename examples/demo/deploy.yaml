# What deploys know: who produces the topic, and what the dashboards and the alert read.
# Edit it and run: metagate register deploy.yaml
deploy: demo
assets:
  - name: kafka.orders
    kind: topic
    description: One message for each order that is placed
    owner: group:payments
    columns:
      - {name: order_id, type: int64}
      - {name: email, type: string}
      - {name: country, type: string}
      - {name: amount_cents, type: int64}
      - {name: placed_at, type: timestamptz}

  - name: services.default.CHECKOUT
    kind: service
    writes: [kafka.orders]

  - name: aws.sales.orders
    kind: table
    owner: group:data-platform
    frequency: 1h
    definition: One row for each order that was placed, whether or not it was paid

  - name: bi.revenue
    kind: dashboard
    description: Revenue by day and country
    owner: group:finance
    reads:
      - {name: aws.marts.daily_revenue, columns: [day, country, revenue]}

  - name: bi.buyers
    kind: dashboard
    description: How many people buy each day
    owner: group:growth
    reads:
      - {name: aws.marts.daily_revenue, columns: [day, buyers]}

  - name: bi.best_customers
    kind: dashboard
    description: Whom to thank this month
    owner: group:support
    reads:
      - {name: aws.marts.customer_value, columns: [contact, lifetime_value]}

  - name: alerts.revenue_drop
    kind: alert
    description: Pages when a day's revenue halves
    owner: group:finance
    reads:
      - {name: aws.marts.daily_revenue, columns: [day, revenue]}
