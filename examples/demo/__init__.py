"""`make demo`: the real server over a seeded shop and stand-ins for Glue, Dataplex and Eureka."""
