"""A Prefect server on an inherited socket. It ends when its input closes, so it never outlives the command."""

import gc
import os
import socket
import sys
import threading


def main() -> None:
    descriptor, lasting = int(sys.argv[1]), bool(sys.argv[2])
    os.chdir(os.environ["PREFECT_HOME"])  # Prefect's own URL for its database holds this path unescaped
    os.environ["PREFECT_SERVER_DATABASE_CONNECTION_URL"] = "sqlite+aiosqlite:///prefect.db"
    gc.disable()  # the imports make a great many objects and no garbage
    import uvicorn
    from prefect.server.api.server import create_app

    server = uvicorn.Server(
        uvicorn.Config(create_app(ephemeral=not lasting, final=True), log_level="warning", timeout_graceful_shutdown=1)
    )
    gc.freeze()
    gc.enable()

    def stop_with_parent() -> None:
        sys.stdin.read()
        server.should_exit = True

    threading.Thread(target=stop_with_parent, daemon=True).start()
    server.run(sockets=[socket.socket(fileno=descriptor)])
    os._exit(0)


if __name__ == "__main__":
    main()
