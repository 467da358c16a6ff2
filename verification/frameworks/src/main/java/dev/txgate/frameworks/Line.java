package dev.txgate.frameworks;

import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.Table;

/** A line of an order, with a key that Hibernate generates, so that it inserts lines in batches. */
@Entity
@Table(name = "order_lines")
class Line {
    @Id
    @GeneratedValue(strategy = GenerationType.UUID)
    String id;

    @ManyToOne
    Purchase order;

    int amount;

    static Line of(Purchase order, int amount) {
        Line line = new Line();
        line.order = order;
        line.amount = amount;
        return line;
    }
}
