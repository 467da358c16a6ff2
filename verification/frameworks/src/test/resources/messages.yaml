checks:
  - name: positive
    query: SELECT id, total FROM orders WHERE total <= 0
    code: BAD_TOTAL
    message: "Order {id} may not have a total of {total}."
  - name: no_orphans
    query: SELECT l.* FROM order_lines l LEFT JOIN orders o ON o.id = l.order_id WHERE o.id IS NULL
    code: NO_SUCH_ORDER
    message: "There is no order {order_id}."
