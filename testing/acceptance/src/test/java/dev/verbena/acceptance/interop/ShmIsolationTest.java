package dev.verbena.acceptance.interop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.acceptance.shm.FullShmProbe;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Who can reach a listener in shared memory, and what a full {@code /dev/shm} does. Each test has a mount namespace with
 * a tmpfs of its own there, and a network namespace with only loopback.
 */
@Interop
class ShmIsolationTest {
    private static final String JAVA = Path.of(System.getProperty("java.home"), "bin", "java")
            + " -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData";
    private static final String ROOT = "";
    private static final String OWNER = "setpriv --reuid 61001 --regid 61001 --clear-groups ";
    private static final String STRANGER = "setpriv --reuid 61002 --regid 61002 --clear-groups ";
    private static final String CALL = "127.0.0.1:7174 --count 1";
    private static final String SOCKET = "/dev/shm/verbena-*-7174-*";

    private Lab lab;
    private String namespaces;
    private Path jar;

    @BeforeEach
    void makeNamespaces(Lab lab, @TempDir Path folder) throws Exception {
        this.lab = lab;
        // Other users may have no access to the checkout.
        jar = Files.copy(Lab.JAR, folder.resolve("verbena.jar"));
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
        Files.setPosixFilePermissions(jar, PosixFilePermissions.fromString("rw-r--r--"));
        Command holder = lab.host("unshare", "--mount", "--net", "sh", "-ec", """
                mount -t tmpfs -o size=1m,mode=1777 tmpfs /dev/shm
                ip link set lo up
                echo $$ ready
                exec sleep 600""");
        holder.awaitOutput("ready");
        namespaces = holder.output().split(" ", -1)[0];
    }

    private Command shell(String script) throws IOException {
        return lab.host("nsenter", "--target", namespaces, "--mount", "--net", "sh", "-ec", script);
    }

    private String ping(String user, String arguments) {
        return "exec " + user + JAVA + " -jar " + jar + " ping --provider shm " + arguments;
    }

    private Command serve(String user) throws Exception {
        Command server = shell("echo $$ is the server; " + ping(user, "--listen 0.0.0.0:7174"));
        server.awaitOutput("listening on");
        return server;
    }

    private static String inAnotherNetwork(String script) {
        return "exec unshare --net sh -ec 'ip link set lo up; " + script + "'";
    }

    private void assertFails(String script, String text) throws Exception {
        Command command = shell(script);
        assertThat(command.awaitExit()).as(command.output()).isNotZero();
        assertThat(command.output().replaceAll("\\s+", " ")).contains(text);
    }

    @Test
    void onlyTheListenersOwnUserConnects() throws Exception {
        Command server = serve(OWNER);

        assertFails(ping(STRANGER, CALL), "Nothing listens");
        assertFails(ping(ROOT, CALL), "as the same user");

        // With a name of its own for the socket, root gets past the file's permissions. Each end then refuses the
        // other.
        shell("ln -s " + SOCKET + " $(echo " + SOCKET + " | sed 's/-[^-]*$/-0000000000000000/')")
                .awaitSuccess();
        assertFails(ping(ROOT, CALL), "The other end runs as 61001");
        server.awaitOutput("The other end runs as root");

        assertThat(shell(ping(OWNER, CALL)).awaitSuccess()).contains("1 round");
    }

    @Test
    void anotherUserCannotOpenTheRingsWhileTheyHaveAName() throws Exception {
        Command server = serve(OWNER);
        shell("kill -STOP " + server.output().split(" ", -1)[0]).awaitSuccess();
        var _ = shell("umask 0; " + ping(OWNER, CALL + " --timeout 300"));
        shell("until [ -s " + SOCKET + ".* ]; do sleep 0.05; done").awaitSuccess();

        assertFails("LC_ALL=C " + STRANGER + "head -c 1 " + SOCKET + ".*", "Permission denied");
        shell(OWNER + "head -c 1 " + SOCKET + ".*").awaitSuccess();
    }

    @Test
    void anotherNetworkNamespaceHasPortsOfItsOwn() throws Exception {
        Command server = serve(ROOT);

        assertFails(inAnotherNetwork(ping(ROOT, CALL)), "Nothing listens");
        String link = "ln -s " + SOCKET
                + " /dev/shm/verbena-$(stat -Lc %i /proc/self/ns/net)-7174-00000000-0000000000000000; ";
        assertFails(inAnotherNetwork(link + ping(ROOT, CALL)), "hung up without an answer");
        server.awaitOutput("The client is in another network namespace");

        shell("find /dev/shm -type l -delete").awaitSuccess();
        shell(inAnotherNetwork(ping(ROOT, "--listen 0.0.0.0:7174"))).awaitOutput("listening on");
    }

    @Test
    void anAddressOfAnotherHostIsRefusedAsSuch() throws Exception {
        // The server's namespace stands for the other host.
        shell("ip address add 192.0.2.1/32 dev lo").awaitSuccess();
        var _ = serve(ROOT);
        String call = ping(ROOT, "192.0.2.1:7174 --bind 127.0.0.1 --count 1");

        assertFails(inAnotherNetwork(call), "Shared memory reaches only this host, and 192.0.2.1 is not");
        shell(call).awaitSuccess();
    }

    @ParameterizedTest
    @ValueSource(strings = {"file", "connections"})
    void aFullDevShmRefusesNewConnectionsClearlyAndTheOthersGoOn(String filler) throws Exception {
        String probe = "exec %s -cp '%s' %s %s"
                .formatted(JAVA, System.getProperty("java.class.path"), FullShmProbe.class.getName(), filler);

        assertThat(shell(probe).awaitSuccess().replaceAll("\\s+", " "))
                .contains("Making the connection's rings in /dev/shm failed", "free of", "--shm-size");
    }
}
