package dev.txgate.frameworks;

import jakarta.persistence.CascadeType;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.OneToMany;
import jakarta.persistence.Table;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** An order, with a key that the database generates. */
@Entity
@Table(name = "orders")
class Purchase {
    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    Long id;

    int total;

    @OneToMany(mappedBy = "order", cascade = CascadeType.ALL, orphanRemoval = true)
    List<Line> lines = new ArrayList<>();

    static Purchase of(int total, int... amounts) {
        Purchase order = new Purchase();
        order.total = total;
        Arrays.stream(amounts).forEach(amount -> order.lines.add(Line.of(order, amount)));
        return order;
    }
}
