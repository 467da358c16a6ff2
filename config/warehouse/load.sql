-- The second batch, with faults: C-1's old version is not closed, one sale has no customer, and one is negative.
INSERT INTO dim_customer VALUES
  (3, 'C-1', 'c1@example.com', 'Porto', '2025-06-01', NULL),
  (4, 'C-3', NULL, 'Turku', '2025-06-01', NULL);
INSERT INTO fact_sales VALUES (1003, 2, 3, 120.00), (1004, 2, -1, 8.50), (1005, 2, 2, -19.90);
