import os
import subprocess
import sys


def test_schemathesis_finds_no_reply_that_the_schema_does_not_describe(served, user, tmp_path):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    command = [
        *(sys.executable, "-m", "schemathesis.cli", "run", f"{served.url}/openapi.json"),
        *("--header", f"Authorization: Bearer {served.token(user=user)}"),
        *("--checks", f"{checks},ignored_auth", "--phases", "coverage,fuzzing"),
        *("--max-examples", "10", "--seed", "1", "--request-timeout", "300"),
        *("--suppress-health-check", "all"),
    ]
    done = subprocess.run(
        command, cwd=tmp_path, env=os.environ | {"NO_PROXY": "*"}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr
