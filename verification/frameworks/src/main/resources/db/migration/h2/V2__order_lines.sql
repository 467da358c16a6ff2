CREATE TABLE order_lines (id VARCHAR(36) PRIMARY KEY, order_id BIGINT NOT NULL, amount INT NOT NULL);
CREATE INDEX order_lines_order ON order_lines (order_id);
INSERT INTO order_lines VALUES ('first', 1, 7);
