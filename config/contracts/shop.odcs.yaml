apiVersion: v3.1.0
kind: DataContract
id: shop
version: 1.0.0
status: active
schema:
  - name: customer
    physicalName: customers
    properties:
      - name: id
        logicalType: integer
        primaryKey: true
      - name: email
        logicalType: string
        required: true
        unique: true
        classification: personal
        logicalTypeOptions:
          maxLength: 80
          pattern: '^[^@\s]+@[^@\s]+$'
      - name: referrer
        physicalName: referred_by
        logicalType: integer
        relationships:
          - to: customer.id
  - name: order
    physicalName: orders
    properties:
      - name: id
        logicalType: integer
        primaryKey: true
      - name: customer_id
        logicalType: integer
        required: true
        relationships:
          - to: customer.id
      - name: status
        logicalType: string
        required: true
        quality:
          - metric: invalidValues
            arguments:
              validValues: [new, paid, shipped]
            mustBe: 0
      - name: total
        logicalType: number
        required: true
        logicalTypeOptions:
          exclusiveMinimum: 0
          multipleOf: 0.01
        quality:
          - name: unusually_large_order
            type: sql
            query: SELECT COUNT(*) FROM {object} WHERE {property} > 10000
            mustBe: 0
            severity: warning
      - name: placed
        logicalType: date
        required: true
        logicalTypeOptions:
          minimum: "2020-01-01"
    quality:
      - type: text
        description: An order is shipped only after it is paid.
  - name: order_line
    physicalName: order_lines
    properties:
      - name: order_id
        logicalType: integer
        primaryKey: true
        primaryKeyPosition: 1
        relationships:
          - to: order.id
      - name: line
        logicalType: integer
        primaryKey: true
        primaryKeyPosition: 2
slaProperties:
  - property: latency
    value: 2
    unit: d
    element: order.placed
