reload: 10s

checks:
  - name: positive
    query: SELECT COUNT(*) FROM orders WHERE total <= 0
    existing: tolerate
  - name: adds_up
    query: >
      SELECT COUNT(*) FROM orders o
      WHERE o.total <> (SELECT COALESCE(SUM(l.amount), 0) FROM order_lines l WHERE l.order_id = o.id)
    mode: observe
