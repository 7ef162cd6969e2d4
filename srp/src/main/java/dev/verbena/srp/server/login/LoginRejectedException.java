package dev.verbena.srp.server.login;

import dev.verbena.srp.wire.LoginReject;
import java.io.Serial;

/** A login must be answered with SRP_LOGIN_REJ. The message explains why, for the target's own log. */
final class LoginRejectedException extends Exception {
    @Serial
    private static final long serialVersionUID = 1;

    private final LoginReject reason;

    LoginRejectedException(LoginReject reason, String why) {
        super(why, null, false, false);
        this.reason = reason;
    }

    LoginReject reason() {
        return reason;
    }
}
