checks:
  - name: positive
    query: SELECT COUNT(*) FROM orders WHERE total <= 0
  - name: no_orphans
    query: SELECT l.* FROM order_lines l LEFT JOIN orders o ON o.id = l.order_id WHERE o.id IS NULL
  - name: adds_up
    query: >
      SELECT COUNT(*) FROM orders o
      WHERE o.total <> (SELECT COALESCE(SUM(l.amount), 0) FROM order_lines l WHERE l.order_id = o.id)
