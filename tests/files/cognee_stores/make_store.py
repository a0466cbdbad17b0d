"""Has plain Cognee write a store, and zips it. Run it with the Python of the Cognee version in question:

python make_store.py /tmp/learner cognee-1.6.6.zip
"""

import asyncio
import os
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

folder, target = Path(sys.argv[1]), Path(sys.argv[2]).absolute()
folder.mkdir()
os.chdir(folder)
os.environ |= {
    "DATA_ROOT_DIRECTORY": str(folder / ".data_storage"),
    "SYSTEM_ROOT_DIRECTORY": str(folder / ".cognee_system"),
    "COGNEE_LOGS_DIR": str(folder.with_name("cognee-logs")),
    "COGNEE_SKIP_CONNECTION_TEST": "true",
    "TELEMETRY_DISABLED": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "TIKTOKEN_CACHE_DIR": str(Path(find_spec("litellm").origin).parent / "litellm_core_utils/tokenizers"),
    "LLM_API_KEY": "unused",
}


async def main():
    import cognee
    from cognee.modules.pipelines.layers import setup_and_check_environment

    setup_and_check_environment._first_run_done = True  # Or 0.4.0 tries the LLM before it adds anything.
    Path("rules.md").write_text("# Rules\n\nReviews need two approvals.\n\nDeploy on Tuesdays.\n")
    await cognee.add("Guido reviews the pull requests of Project Kestrel.", node_set=["developer_data"])
    await cognee.add(
        ["李娜负责支付系统。", "Prefer flat code to nested code."], node_set=["principles", "team"]
    )
    await cognee.add(str(folder / "rules.md"), node_set=["principles"])
    await cognee.add("The boiler was serviced in March.")
    await cognee.add("The spare key is under the pot.", dataset_name="home")


asyncio.run(main())
shutil.make_archive(str(target.with_suffix("")), "zip", folder)
