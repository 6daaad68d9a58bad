# Who may own an asset. Give a team a `successor`, and all that it owns follows.
teams:
  data-platform: {contact: "#data-platform"}
  finance: {contact: "#finance"}
  growth: {contact: "#growth"}
  payments: {contact: "#payments"}
  support: {contact: "#support"}
