-- Shows readers all that has been loaded.
UPDATE load_watermark SET batch = (SELECT MAX(batch) FROM fact_sales);
