-- A proposal for the gate. Edit it and run: metagate check aws.marts.daily_revenue --schema change.sql
ALTER TABLE marts.daily_revenue DROP COLUMN revenue;
