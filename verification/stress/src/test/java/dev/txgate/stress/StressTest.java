package dev.txgate.stress;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.testing.Engine;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.TestDatabase;

/** The short form. */
class StressTest {
    @OnEngines
    void noRuleIsBrokenAndNoCommitIsLost(TestDatabase db) throws Exception {
        Stress.Report report = Stress.run(db, 1600, "enforce", "all");
        assertThat(report.isSound()).as("%s", report).isTrue();
        assertThat(report.outcomes()).containsKeys("committed", "23514").doesNotContainKeys("TG001", "TG002");
    }

    @OnEngines(Engine.SQLITE)
    void withTheGateOffTheSameLoadBreaksTheRules(TestDatabase db) throws Exception {
        assertThat(Stress.run(db, 800, "off", "all").broken())
                .containsKeys("double_booking", "balance_adds_up", "never_overdrawn");
    }
}
