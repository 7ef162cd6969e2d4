package dev.verbena.explain.analysis;

import dev.verbena.explain.Confidence;
import dev.verbena.explain.Decoding;
import dev.verbena.explain.Explanation;
import dev.verbena.explain.Field;
import dev.verbena.explain.Incident;
import dev.verbena.explain.LogLine;
import dev.verbena.explain.Moment;
import dev.verbena.explain.Suspect;
import dev.verbena.explain.codes.CandidateCause;
import dev.verbena.explain.codes.Certainty;
import dev.verbena.explain.codes.DecodedField;
import dev.verbena.explain.text.QuotedLine;
import dev.verbena.verbs.Cause;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;

/**
 * The records that implement the API's interfaces, and the conversions to them. They are not exported, because an
 * exported record could never gain a component.
 */
public final class Results {
    private Results() {}

    static Explanation explanation(List<Incident> incidents, List<String> notes, List<QuotedLine> excerpt) {
        return new OfLogs(incidents, notes, excerpt.stream().map(Results::line).toList());
    }

    static Decoding decoding(List<DecodedField> fields, List<CandidateCause> causes, List<String> nextSteps) {
        return new OfCodes(fields(fields), suspects(causes), nextSteps);
    }

    static Incident incident(
            String summary,
            QuotedLine firstFault,
            Map<String, String> facts,
            List<DecodedField> fields,
            List<CandidateCause> causes,
            List<String> findings,
            List<Moment> timeline,
            List<String> nextSteps) {
        return new OfIncident(
                summary, line(firstFault), facts, fields(fields), suspects(causes), findings, timeline, nextSteps);
    }

    static LogLine line(QuotedLine line) {
        return new OfLine(line.file(), line.number(), line.text());
    }

    private static List<Field> fields(List<DecodedField> fields) {
        return fields.stream()
                .<Field>map(field -> new OfField(field.name(), field.value(), field.meaning()))
                .toList();
    }

    private static List<Suspect> suspects(List<CandidateCause> causes) {
        return causes.stream()
                .<Suspect>map(
                        candidate -> new OfCause(candidate.cause(), confidence(candidate.certainty()), candidate.why()))
                .toList();
    }

    private static Confidence confidence(Certainty certainty) {
        return switch (certainty) {
            case CERTAIN -> Confidence.CERTAIN;
            case LIKELY -> Confidence.LIKELY;
            case POSSIBLE -> Confidence.POSSIBLE;
        };
    }

    public record OfLogs(List<Incident> incidents, List<String> notes, List<LogLine> excerpt) implements Explanation {
        public OfLogs {
            incidents = List.copyOf(incidents);
            notes = List.copyOf(notes);
            excerpt = List.copyOf(excerpt);
        }
    }

    public record OfCodes(List<Field> fields, List<Suspect> causes, List<String> nextSteps) implements Decoding {
        public OfCodes {
            fields = List.copyOf(fields);
            causes = List.copyOf(causes);
            nextSteps = List.copyOf(nextSteps);
        }
    }

    public record OfIncident(
            String summary,
            LogLine firstFault,
            Map<String, String> facts,
            List<Field> fields,
            List<Suspect> causes,
            List<String> findings,
            List<Moment> timeline,
            List<String> nextSteps)
            implements Incident {
        public OfIncident {
            facts = Collections.unmodifiableMap(new LinkedHashMap<>(facts));
            fields = List.copyOf(fields);
            causes = List.copyOf(causes);
            findings = List.copyOf(findings);
            timeline = List.copyOf(timeline);
            nextSteps = List.copyOf(nextSteps);
        }
    }

    public record OfMoment(LogLine line, Kind kind, String summary, OptionalDouble seconds, long count)
            implements Moment {}

    public record OfLine(String file, long number, String text) implements LogLine {}

    public record OfField(String name, String value, String meaning) implements Field {}

    public record OfCause(Cause cause, Confidence confidence, String why) implements Suspect {}
}
