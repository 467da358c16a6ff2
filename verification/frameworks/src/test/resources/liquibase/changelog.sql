--liquibase formatted sql

--changeset shop:orders
CREATE TABLE orders (id BIGINT PRIMARY KEY, total INT NOT NULL);
INSERT INTO orders VALUES (1, 7);

--changeset shop:order_lines
CREATE TABLE order_lines (id VARCHAR(36) PRIMARY KEY, order_id BIGINT NOT NULL, amount INT NOT NULL);
INSERT INTO order_lines VALUES ('first', 1, 7);
