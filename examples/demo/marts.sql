-- Column lineage is read from this text. Edit it and run: metagate ingest sql marts.sql --mount aws
CREATE TABLE marts.daily_revenue AS
SELECT date(placed_at) AS day, country, sum(amount) AS revenue, count(DISTINCT email) AS buyers
FROM sales.orders
GROUP BY 1, 2;

CREATE TABLE marts.customer_value AS
SELECT lower(email) AS contact, sum(amount) AS lifetime_value
FROM sales.orders
GROUP BY 1;
