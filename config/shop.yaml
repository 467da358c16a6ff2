# yaml-language-server: $schema=txgate.schema.json
# The checks of the sample shop.
mask: [email]

checks:
  - name: order_total_positive
    id: DQ04
    description: An order must have a positive total.
    query: SELECT COUNT(*) FROM shop_order WHERE total <= 0

  - name: no_orders_for_blocked_customers
    description: A blocked customer cannot have an order.
    query: >
      SELECT o.id, o.total, c.id AS customer, c.email
      FROM shop_order o JOIN shop_customer c ON c.id = o.customer_id
      WHERE c.blocked

  - name: lines_match_total
    description: An order's lines must add up to its total.
    query: >
      SELECT o.id, o.total, COALESCE(SUM(l.amount), 0) AS sum_of_lines
      FROM shop_order o LEFT JOIN shop_line l ON l.order_id = o.id
      GROUP BY o.id, o.total
      HAVING o.total <> COALESCE(SUM(l.amount), 0)

  - name: unusually_large_order
    severity: warning
    description: Someone should look at an order above 1,000.
    query: SELECT * FROM shop_order WHERE total > 1000

  - name: order_keeps_customer
    table: shop_order
    query: >
      SELECT n.id, o.customer_id AS was FROM old_rows o JOIN new_rows n ON n.id = o.id
      WHERE n.customer_id <> o.customer_id
    code: ORDER_MOVED
    message: "Order {id} belongs to customer {was}, and cannot be given to another."
