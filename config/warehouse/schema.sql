-- A small warehouse with its first batch published. Readers use published_sales, which ends at the watermark.
CREATE TABLE dim_customer (
  customer_key INT PRIMARY KEY,
  customer_id  VARCHAR(20) NOT NULL,
  email        VARCHAR(100),
  city         VARCHAR(50),
  valid_from   DATE NOT NULL,
  valid_to     DATE
);
CREATE TABLE fact_sales (
  sale_id      INT PRIMARY KEY,
  batch        INT NOT NULL,
  customer_key INT NOT NULL,
  total        DECIMAL(12, 2) NOT NULL
);
CREATE TABLE load_watermark (batch INT NOT NULL);
CREATE VIEW published_sales AS
  SELECT * FROM fact_sales WHERE batch <= (SELECT MAX(batch) FROM load_watermark);

INSERT INTO dim_customer VALUES
  (-1, 'unknown', NULL, NULL, '1900-01-01', NULL),
  (1, 'C-1', 'c1@example.com', 'Lyon', '2025-01-01', NULL),
  (2, 'C-2', 'c2@example.com', 'Graz', '2025-01-01', NULL);
INSERT INTO fact_sales VALUES (1001, 1, 1, 49.90), (1002, 1, 2, 15.00);
INSERT INTO load_watermark VALUES (1);
