# Consistency conditions 1 to 10 and 12 of TPC-C (clause 3.3.2), written as a user would. Condition 11 stops holding
# once a Delivery has run.
checks:
  - name: c1
    query: >
      SELECT COUNT(*) FROM warehouse w
      WHERE w.w_ytd <> (SELECT COALESCE(SUM(d.d_ytd), 0) FROM district d
      WHERE d.d_w_id = w.w_id)
  - name: c2
    query: >
      SELECT COUNT(*) FROM district d
      WHERE d.d_next_o_id - 1 <> (SELECT MAX(o.o_id) FROM oorder o
      WHERE o.o_w_id = d.d_w_id AND o.o_d_id = d.d_id)
      OR d.d_next_o_id - 1 <> (SELECT MAX(n.no_o_id) FROM new_order n
      WHERE n.no_w_id = d.d_w_id AND n.no_d_id = d.d_id)
  - name: c3
    query: >
      SELECT no_w_id, no_d_id FROM new_order GROUP BY no_w_id, no_d_id
      HAVING MAX(no_o_id) - MIN(no_o_id) + 1 <> COUNT(*)
  - name: c4
    query: >
      SELECT COUNT(*) FROM district d
      WHERE (SELECT COALESCE(SUM(o.o_ol_cnt), 0) FROM oorder o
      WHERE o.o_w_id = d.d_w_id AND o.o_d_id = d.d_id) <> (SELECT COUNT(*) FROM order_line l
      WHERE l.ol_w_id = d.d_w_id AND l.ol_d_id = d.d_id)
  - name: c5
    query: >
      SELECT COUNT(*) FROM oorder o
      LEFT JOIN new_order n ON n.no_w_id = o.o_w_id AND n.no_d_id = o.o_d_id AND n.no_o_id = o.o_id
      WHERE (o.o_carrier_id IS NULL) <> (n.no_o_id IS NOT NULL)
  - name: c6
    query: >
      SELECT COUNT(*) FROM oorder o
      WHERE o.o_ol_cnt <> (SELECT COUNT(*) FROM order_line l
      WHERE l.ol_w_id = o.o_w_id AND l.ol_d_id = o.o_d_id AND l.ol_o_id = o.o_id)
  - name: c7
    query: >
      SELECT COUNT(*) FROM order_line l JOIN oorder o ON o.o_w_id = l.ol_w_id AND o.o_d_id = l.ol_d_id AND o.o_id = l.ol_o_id
      WHERE (l.ol_delivery_d IS NULL) <> (o.o_carrier_id IS NULL)
  - name: c8
    query: >
      SELECT COUNT(*) FROM warehouse w
      WHERE w.w_ytd <> (SELECT COALESCE(SUM(h.h_amount), 0) FROM history h
      WHERE h.h_w_id = w.w_id)
  - name: c9
    query: >
      SELECT COUNT(*) FROM district d
      WHERE d.d_ytd <> (SELECT COALESCE(SUM(h.h_amount), 0) FROM history h
      WHERE h.h_w_id = d.d_w_id AND h.h_d_id = d.d_id)
  - name: c10
    query: >
      SELECT COUNT(*) FROM customer c
      WHERE c.c_balance <> (SELECT COALESCE(SUM(l.ol_amount), 0) FROM oorder o JOIN order_line l ON l.ol_w_id = o.o_w_id AND l.ol_d_id = o.o_d_id AND l.ol_o_id = o.o_id
      WHERE o.o_w_id = c.c_w_id AND o.o_d_id = c.c_d_id AND o.o_c_id = c.c_id AND l.ol_delivery_d IS NOT NULL) - (SELECT COALESCE(SUM(h.h_amount), 0) FROM history h
      WHERE h.h_c_w_id = c.c_w_id AND h.h_c_d_id = c.c_d_id AND h.h_c_id = c.c_id)
  - name: c12
    query: >
      SELECT COUNT(*) FROM customer c
      WHERE c.c_balance + c.c_ytd_payment <> (SELECT COALESCE(SUM(l.ol_amount), 0) FROM oorder o JOIN order_line l ON l.ol_w_id = o.o_w_id AND l.ol_d_id = o.o_d_id AND l.ol_o_id = o.o_id
      WHERE o.o_w_id = c.c_w_id AND o.o_d_id = c.c_d_id AND o.o_c_id = c.c_id AND l.ol_delivery_d IS NOT NULL)
