-- Mends the second batch.
UPDATE dim_customer SET valid_to = '2025-06-01' WHERE customer_key = 1;
UPDATE fact_sales SET customer_key = 4 WHERE sale_id = 1004;
UPDATE fact_sales SET total = 19.90 WHERE sale_id = 1005;
