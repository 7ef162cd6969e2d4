package dev.verbena.examples.echo;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class EchoDemoTest {
    @Test
    void eachClientGetsItsOwnMessageBack() throws Exception {
        var lines = new ArrayList<String>();
        EchoDemo.run(lines::add);
        assertEquals(List.of("Echoed: one", "Echoed: two"), lines);
    }
}
