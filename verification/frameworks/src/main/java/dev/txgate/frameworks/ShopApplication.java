package dev.txgate.frameworks;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.dao.DataIntegrityViolationException;

/** A Spring Boot application that knows txgate only by its URL. It saves a good order, and then a bad one. */
@SpringBootApplication
public class ShopApplication {
    public static void main(String[] arguments) {
        try (ConfigurableApplicationContext context = SpringApplication.run(ShopApplication.class, arguments)) {
            Purchases orders = context.getBean(Purchases.class);
            orders.save(Purchase.of(5, 2, 3));
            try {
                orders.save(Purchase.of(5, 2));
            } catch (DataIntegrityViolationException refusal) {
                System.out.println(
                        "The shop caught: " + refusal.getMostSpecificCause().getMessage());
            }
        }
    }
}
