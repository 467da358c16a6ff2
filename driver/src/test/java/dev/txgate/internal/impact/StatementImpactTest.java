package dev.txgate.internal.impact;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.api.GateException;
import dev.txgate.internal.plan.PlanFixture;
import dev.txgate.internal.plan.RunScope;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which keys a write must give, for a check that an order's lines add up to its total. */
class StatementImpactTest {
    private static final String ADDS_UP = """
            SELECT COUNT(*) FROM orders o
            WHERE o.total <> (SELECT COALESCE(SUM(l.amount), 0) FROM lines l WHERE l.order_id = o.id)""";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            INSERT INTO lines VALUES (?, ?, ?)             | NEW order_id
            DELETE FROM lines WHERE id = ?                 | OLD order_id
            UPDATE lines SET order_id = ? WHERE id = ?     | OLD order_id, NEW order_id
            UPDATE orders SET total = 5 WHERE id = ?       | NEW id
            """)
    void aWriteGivesTheKeyOfTheRowsThatCanBreakTheCheck(String write, String keys) throws GateException {
        StatementImpact impact = PlanFixture.shop().impact(ADDS_UP, write);

        assertThat(impact.wholeRuns()).isEmpty();
        assertThat(impact.capture().tasks())
                .map(task -> task.image() + " " + task.need().columns().get(0))
                .containsExactly(keys.split(", "));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "UPDATE orders SET note = 1",
                "DELETE FROM orders",
                "DELETE FROM customers",
                "SELECT * FROM lines"
            })
    void aStatementThatCannotBreakTheCheckCostsNothing(String write) throws GateException {
        assertThat(PlanFixture.shop().impact(ADDS_UP, write).affectsNoCheck()).isTrue();
    }

    @Test
    void aWriteThatDoesNotTellItsRowsRunsTheCheckWhole() throws GateException {
        assertThat(PlanFixture.shop()
                        .impact(ADDS_UP, "TRUNCATE lines")
                        .wholeRuns()
                        .values())
                .map(RunScope.Whole::reason)
                .containsExactly("a statement wrote lines in a way that does not tell which rows");
    }
}
