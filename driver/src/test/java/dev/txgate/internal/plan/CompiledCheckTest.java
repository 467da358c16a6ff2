package dev.txgate.internal.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.api.GateException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** The SQL that a commit sends for a check and some keys. */
class CompiledCheckTest {
    private static CompiledCheck compile(String query) throws GateException {
        return PlanFixture.shop().plan(query).checks().get(0);
    }

    private static String sql(String query, long... keys) throws GateException {
        Set<List<Object>> values = new HashSet<>();
        LongStream.of(keys).forEach(key -> values.add(List.of(key)));
        return compile(query)
                .scalar(new RunScope.ByKeys(values, Map.of()))
                .sql()
                .replace("\"public\".", "")
                .replace("\"", "")
                .replaceAll("\\s+", " ")
                .strip();
    }

    @Test
    void aConditionOnSingleRowsNarrowsByThePrimaryKeyAndNeedsNoLock() throws GateException {
        String query = "SELECT COUNT(*) FROM orders WHERE total <= 0";

        assertThat(sql(query, 7)).isEqualTo("SELECT COUNT(*) FROM orders WHERE (total <= 0) AND orders.id = ?");
        assertThat(compile(query).needsLock()).isFalse();
    }

    @Test
    void aGroupingNarrowsByItsColumnAndNeedsALock() throws GateException {
        String query = "SELECT order_id FROM lines GROUP BY order_id HAVING SUM(amount) < 0";

        assertThat(sql(query, 7)).contains("FROM lines WHERE lines.order_id = ? GROUP BY order_id");
        assertThat(compile(query).needsLock()).isTrue();
    }

    @Test
    void aListOfKeysIsPaddedToAPowerOfTwo() throws GateException {
        assertThat(sql("SELECT COUNT(*) FROM orders WHERE total <= 0", 1, 2, 3)).contains("orders.id IN (?, ?, ?, ?)");
    }

    @Test
    void aLimitTiesTheRowsTogetherAndSoRunsWhole() throws GateException {
        assertThat(compile("SELECT id FROM orders ORDER BY total LIMIT 1").strategy())
                .isInstanceOf(RunStrategy.AlwaysWhole.class);
    }
}
