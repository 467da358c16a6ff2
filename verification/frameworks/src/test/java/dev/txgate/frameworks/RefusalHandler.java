package dev.txgate.frameworks;

import dev.txgate.api.CheckViolationException;
import java.util.List;
import java.util.Objects;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.ProblemDetail;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;

@RestControllerAdvice
@Order(Ordered.HIGHEST_PRECEDENCE) // ahead of any handler for Spring's wrappers, or for Exception
class RefusalHandler {
    @ExceptionHandler
    ProblemDetail refused(CheckViolationException refusal) {
        List<String> codes = refusal.failures().stream()
                .map(failure -> failure.check().code())
                .filter(Objects::nonNull)
                .toList();
        ProblemDetail problem = ProblemDetail.forStatus(codes.contains("BAD_TOTAL") ? 422 : 409);
        problem.setProperty("codes", codes);
        problem.setProperty("messages", refusal.messages());
        return problem;
    }
}
