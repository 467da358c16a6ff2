CREATE TABLE orders (id BIGINT AUTO_INCREMENT PRIMARY KEY, total INT NOT NULL);
-- This order has no lines, nor is there a table for them yet.
INSERT INTO orders (total) VALUES (7);
