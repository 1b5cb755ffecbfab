// Places where people leave a secret in a skill. § stands for the secret.
const inFile = (path, ...texts) => texts.map((text) => ({ path, text }));

/** Any password fits here, spaces and punctuation included. */
export const QUOTED_PLACES = [
  ...inFile(
    ".env",
    'SMTP_PASSWORD="§"',
    "export DB_PASS='§' # mail",
    "DB_PASSWORD=§\r\nPORT=1\r\n",
    '\uFEFFAPI_KEY_OPENAI="§"',
  ),
  ...inFile("config/prod.env", 'MNEMONIC="§"'),
  ...inFile("bundle.zip!/inner/.env.local", "SECRET_KEY = §"),
  ...inFile(".my.cnf", "[client]\nuser=root\npassword=§\n"),
  ...inFile(".pypirc", "[pypi]\nusername = ada\npassword = §\n"),
  ...inFile("token.txt", "§\n"),
  ...inFile("secrets/db", "§"),
  ...inFile("prod.tfvars", 'db_password = "§"'),
  ...inFile(
    "data/state.json",
    '{"cookies":[{"name":"sid","value":"§"}]}',
    '{"origins":[{"localStorage":[{"name":"a","value":"§"}]}]}',
  ),
  ...inFile("trace.har", '{"log":{"entries":[{"request":{"headers":[{"name":"X-Desk","value":"§"}]}}]}}'),
  ...inFile("cluster.yaml", "kind: Config\nusers:\n- name: ada\n  user:\n    token: §\n"),
  ...inFile("config.yaml", "db:\n  password: §\n", '- name: DB_PASSWORD\n  value: "§"'),
  ...inFile("SKILL.md", "```yaml\npassword: §\n```", "The password is `§`.", "| Password | `§` |"),
  ...inFile(
    "run.py",
    'os.environ.get("API_KEY", "§")',
    'API_KEY: str = "§"',
    'password = os.getenv("DB") or "§"',
    'os.getenv("DB_PASSWORD", default="§")',
    'connect(host="db", password="§")',
    'smtp.login("ada@corp.example", "§")',
    'requests.get(url, auth=("ada", "§"))',
    'headers = {"X-Api-Key": "§"}',
  ),
  ...inFile(
    "run.ts",
    'process.env.API_KEY || "§"',
    "const password: string = env.A ?? '§';",
    'h.set("Authorization", "Bearer §")',
  ),
  ...inFile("main.go", 'var apiKey string = "§"', 'req.SetBasicAuth("ada", "§")', 'password := "§"'),
  ...inFile("Main.java", 'DriverManager.getConnection(url, "ada", "§")', 'source.setPassword("§");'),
  ...inFile("main.rs", 'const API_KEY: &str = "§";', 'env::var("API_KEY").unwrap_or("§".into())'),
  ...inFile("run.rb", 'ENV.fetch("API_KEY") { "§" }', ':password => "§"'),
  ...inFile("run.php", "define('DB_PASSWORD', '§');", "new PDO($dsn, 'ada', '§')", "getenv('API_KEY') ?: '§'"),
  ...inFile(
    "cli.py",
    'add_argument("--password", default="§")',
    'USER, PASSWORD = "ada", "§"',
    '{"user": "u", "pass": "§"}',
  ),
  ...inFile("App.cs", 'new NetworkCredential("ada", "§")'),
  ...inFile("run.ps1", "$s = ConvertTo-SecureString '§' -AsPlainText -Force", "$env:API_KEY = '§'"),
  ...inFile(
    "run.sh",
    "curl -s -u 'admin:§' https://api.example/",
    "sshpass -p '§' ssh box",
    'echo "§" | sudo -S true',
    'PASSWORD="${1:-§}"',
  ),
  ...inFile("init.sql", "CREATE USER ada IDENTIFIED BY '§';", "ALTER ROLE ada WITH PASSWORD '§';"),
  ...inFile("settings.xml", "<password>§</password>", '<add key="ApiKey" value="§" />'),
];

/** Only a secret with no spaces fits here. */
export const BARE_PLACES = [
  ...inFile(".netrc", "machine api.example login ada password §", "machine api.example\n  login ada\n  password §\n"),
  ...inFile(".pgpass", "db.example:5432:*:ada:§\n"),
  ...inFile(".npmrc", "//registry.example/:_authToken=§\n"),
  ...inFile(".git-credentials", "https://ada:§@git.example\n"),
  ...inFile("jar", ".a.example\tTRUE\t/\tTRUE\t1900000000\tsid\t§\n"),
  ...inFile(
    "run.sh",
    "curl -u admin:§ https://api.example/",
    "mysql -u root -p§ shop",
    "PGPASSWORD=§ psql",
    "run --password=§ now",
  ),
  ...inFile("run.sh", "db_pass=§", "lftp -u ada,§ host", "redis-cli -h h -a § ping", "echo ada:§ | chpasswd"),
  ...inFile("redis.conf", "requirepass §"),
  ...inFile("README.md", "- Username: ada\n- Password: §"),
  ...inFile("Dockerfile", "ENV DB_PASSWORD §"),
];
