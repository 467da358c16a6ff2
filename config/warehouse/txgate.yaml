# Checks for the warehouse in schema.sql. `txgate run` runs them all. In an application, the commit that moves
# load_watermark runs them, and the loads before it cost nothing.
audit:
  table: txgate_result
mask: [email]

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
