package dev.txgate.internal.lock;

import static dev.txgate.internal.lock.Contention.QueueScope.CHECK;
import static dev.txgate.internal.lock.Contention.QueueScope.KEY;
import static dev.txgate.internal.lock.Contention.QueueScope.NONE;
import static dev.txgate.internal.lock.Contention.QueueWait.FOUND_EMPTY;
import static dev.txgate.internal.lock.Contention.QueueWait.GAVE_UP;
import static dev.txgate.internal.lock.Contention.QueueWait.WAITED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.internal.lock.Contention.QueueWait;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** A check's writers queue for no more, and for no longer, than their deadlocks call for. */
class ContentionTest {
    private final Contention contention = new Contention();

    private void pass(int transactions, QueueWait wait) {
        for (int i = 0; i < transactions; i++) {
            contention.passed(Map.of(1L, contention.scope(1)), wait);
        }
    }

    private void lose(int transactions) {
        for (int i = 0; i < transactions; i++) {
            contention.deadlocked(Set.of(1L), Map.of(1L, contention.scope(1)));
        }
    }

    @Test
    void rareDeadlocksLeaveItAtKeysAndFrequentOnesWidenIt() {
        for (int i = 0; i < 20; i++) {
            lose(1);
            pass(200, WAITED);
        }
        assertThat(contention.scope(1)).isEqualTo(KEY);
        lose(4);
        assertThat(contention.scope(1)).isEqualTo(CHECK);
        assertThat(contention.scope(2)).isEqualTo(NONE);
    }

    @Test
    void transactionsThatHadNotQueuedDoNotWidenIt() {
        for (int i = 0; i < 20; i++) {
            contention.deadlocked(Set.of(1L), Map.of());
        }
        assertThat(contention.scope(1)).isEqualTo(KEY);
    }

    @Test
    void checksThatDeadlockedTogetherWidenAndEndTogether() {
        contention.deadlocked(Set.of(1L, 2L), Map.of());
        contention.deadlocked(Set.of(3L, 4L), Map.of());
        contention.deadlocked(Set.of(2L, 3L), Map.of());
        lose(4);
        assertThat(contention.scope(4)).isEqualTo(CHECK);
        pass(1000, FOUND_EMPTY);
        assertThat(contention.scope(4)).isEqualTo(KEY);
        pass(1000, FOUND_EMPTY);
        assertThat(contention.isEmpty()).isTrue();
    }

    @Test
    void keysAreTriedAgainHoweverBusyTheWholeChecksLockIs() {
        lose(5);
        pass(4999, WAITED);
        assertThat(contention.scope(1)).isEqualTo(CHECK);
        pass(1, WAITED);
        assertThat(contention.scope(1)).isEqualTo(KEY);
    }

    @Test
    void aQueueWhoseWaitsKeepRunningOutPauses() {
        lose(5);
        pass(12, GAVE_UP);
        assertThat(contention.scope(1)).isEqualTo(NONE);
    }
}
