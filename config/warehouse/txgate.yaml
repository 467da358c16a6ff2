# Checks for the warehouse in schema.sql. `txgate run` runs them all. In an application, the commit that moves
# load_watermark runs those that watch it, and the loads before it cost nothing.
audit:
  table: txgate_result
mask: [email]

datastores:
  erp:  # A database in memory stands in for the source system.
    url: >-
      jdbc:h2:mem:erp;INIT=CREATE TABLE IF NOT EXISTS sales (total DECIMAL(12, 2))
      AS VALUES 49.90, 15.00, 120.00, 8.50, 19.90
  partner: {path: incoming}

joins:
  - name: settled_sales
    type: left
    left: {table: fact_sales, field: sale_id, prefix: sale}
    right: {datastore: partner, table: settlements.csv, field: sale_id, prefix: partner}

checks:
  - id: DQ01
    name: no_unknown_member_keys
    description: Every sale belongs to a known customer.
    dimension: consistency
    query: >
      SELECT f.* FROM fact_sales f
      WHERE f.customer_key = -1
         OR NOT EXISTS (SELECT 1 FROM dim_customer c WHERE c.customer_key = f.customer_key)
    watch: [load_watermark]

  - id: DQ02
    name: one_current_version
    description: A customer has exactly one current version.
    dimension: uniqueness
    query: >
      SELECT c.* FROM dim_customer c
      WHERE c.customer_id IN (
        SELECT customer_id FROM dim_customer GROUP BY customer_id
        HAVING SUM(CASE WHEN valid_to IS NULL THEN 1 ELSE 0 END) <> 1)
    watch: [load_watermark]

  - id: DQ03
    name: no_overlapping_versions
    description: A customer's versions do not overlap in time.
    dimension: consistency
    query: >
      SELECT c.* FROM dim_customer c
      WHERE EXISTS (
        SELECT 1 FROM dim_customer o
        WHERE o.customer_id = c.customer_id AND o.customer_key <> c.customer_key
          AND (o.valid_to IS NULL OR c.valid_from < o.valid_to)
          AND (c.valid_to IS NULL OR o.valid_from < c.valid_to))
    watch: [load_watermark]

  - id: DQ04
    name: sale_total_positive
    description: A sale has a positive total.
    dimension: accuracy
    query: SELECT COUNT(*) FROM fact_sales WHERE total <= 0
    watch: [load_watermark]

  - id: DQ05
    name: customer_has_email
    description: A current customer should have an email address.
    dimension: completeness
    severity: warning
    query: SELECT COUNT(*) FROM dim_customer WHERE email IS NULL AND valid_to IS NULL AND customer_key <> -1
    watch: [load_watermark]

  - id: DQ06
    name: warehouse_matches_source
    type: reconcile
    description: "The source has {source.sales} sales worth {source.total}, the warehouse {target.sales} worth {target.total}."
    dimension: completeness
    source: {datastore: erp, query: "SELECT COUNT(*) AS sales, SUM(total) AS total FROM sales"}
    target: {query: "SELECT COUNT(*) AS sales, SUM(total) AS total FROM fact_sales"}
    tolerance: {total: 0.001}
    watch: [load_watermark]

  - id: DQ07
    name: every_sale_is_settled
    description: Every sale is in the partner's file, with the same amount.
    dimension: accuracy
    query: SELECT COUNT(*) FROM settled_sales WHERE partner_amount IS NULL OR partner_amount <> sale_total
