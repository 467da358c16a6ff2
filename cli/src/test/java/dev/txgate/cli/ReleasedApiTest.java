package dev.txgate.cli;

import dev.txgate.testing.ReleasedApi;
import org.junit.jupiter.api.Test;

class ReleasedApiTest {
    @Test
    void codeWrittenForTheLastReleaseStillWorks() throws Exception {
        ReleasedApi.assertKeptByModuleOf(Main.class);
    }
}
