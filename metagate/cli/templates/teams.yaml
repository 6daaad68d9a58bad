# Every owner must be one of these teams, written as group:NAME. This file may be edited while the server runs.
# See what they own: metagate team list

teams:
  data-platform:
    contact: "#data-platform"

  # payments:
  #   contact: payments@example.com
  #   aliases: [Payments Team, payments@example.com]   # as dbt and sources state it
  #   groups: [payments-engineers]                     # who acts for it, beside the group of its own name
  #   members: [payments-deploy]

  # billing:
  #   successor: payments                              # moves all that it owns
