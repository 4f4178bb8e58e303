from baker.cli.main import main

raise SystemExit(main())
