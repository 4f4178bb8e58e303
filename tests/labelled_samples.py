"""How secrets are labelled, with § for the value, and ordinary text of the same look."""

# The label is so clear that even a plain word counts.
CLEAR = r"""
API_KEY_PROD=§
export DB_PASSWORD_2="§"
GITHUB_TOKEN_STAGING: §
PROD_API_KEY2=§
set "API_KEY=§"
setx API_KEY "§"
setx /M DB_PASSWORD §
$env:API_KEY = '§'
set -gx API_KEY §
setenv API_KEY §
SSHPASS=§ sshpass -e ssh host
[Environment]::SetEnvironmentVariable("API_KEY", "§", "User")
ConvertTo-SecureString "§" -AsPlainText -Force
mysql -u root -p§
mysqldump -h db -p'§' shop > shop.sql
mysql -e "use a; show tables" -p§
mysql -u root \⏎  -p§ shop
["mysql", "-uroot", "-p§"]
sshpass -p § ssh -p 2222 host
sshpass -p'§' scp a b:
docker login -u me -p § registry.example.test
["docker", "login", "registry.example.test", "-u", "me", "-p", "§"]
az login --service-principal -u app -p §
echo § | docker login -u me --password-stdin
echo '§' | sudo -S reboot
echo "root:§" | chpasswd
printf '%s' "§" | gh secret set DEPLOY
redis-cli -h cache -a § ping
redis-server --requirepass §
mongosh -u me -p §
sqlcmd -S db -U sa -P '§'
ldapsearch -x -D cn=admin -w §
curl -u me:§ https://example.test
http -a me:§ example.test
htpasswd -bc .htpasswd me §
htpasswd -b -B .htpasswd me §
htpasswd -nbB me §
openssl enc -aes-256-cbc -pass pass:§
openssl pkcs12 -export -passout pass:§ -out a.p12
openssl enc -k § -in a
openssl passwd -6 §
ssh-keygen -t ed25519 -N "§"
unzip -P § a.zip
7z a -p§ a.7z
smbclient //host/share -U me%§
sqlplus scott/§@db
rabbitmqctl add_user me §
aws configure set aws_secret_access_key §
gh secret set DEPLOY --body "§"
gh secret set DEPLOY -b §
az keyvault secret set --name db --value §
aws ssm put-parameter --name /shop/db/password --type SecureString --value §
kubectl create secret generic db --from-literal=anything=§
npm config set //registry.example.test/:_authToken §
//registry.example.test/:_authToken=§
machine example.test login me password §
machine example.test⏎  login me⏎  password §
CREATE USER me WITH PASSWORD '§';
create role me login password '§' valid until 'infinity';
ALTER ROLE me WITH ENCRYPTED PASSWORD '§'
CREATE LOGIN me WITH PASSWORD = N'§';
CREATE USER 'me'@'%' IDENTIFIED BY '§';
alter user me identified with mysql_native_password by '§';
CREATE USER me IDENTIFIED BY §;
SET PASSWORD FOR 'me'@'host' = '§';
Server=db;User Id=sa;Password=§;
host=db user=me password=§ dbname=shop
me:§@tcp(db:3306)/shop
Driver={SQL};UID=me;PWD={§};
jdbc:oracle:thin:scott/§@db:1521
ENV DB_PASSWORD §
ENV API_KEY_PROD "§"
ARG NPM_TOKEN §
docker run -e DB_PASSWORD=§ image
environment:⏎  - DB_PASSWORD=§
- name: DB_PASSWORD⏎  value: §
+  - name: API_KEY⏎+    value: "§"
name  = "DB_PASSWORD"⏎value = "§"
{"name": "DB_PASSWORD", "value": "§"}
{\"name\":\"DB_PASSWORD\",\"value\":\"§\"}
- name: API_TOKEN⏎  # production⏎  value: >-⏎    §
- {name: DB_PASSWORD, value: §}
ParameterKey=DBPassword,ParameterValue=§
kind: Secret⏎metadata:⏎  name: db⏎data:⏎  anything: §⏎type: Opaque
apiVersion: v1⏎stringData:⏎  url: "§"⏎kind: Secret⏎---⏎kind: ConfigMap⏎data:⏎  mode: fast
{"apiVersion": "v1", "data": {"a": "§"}, "kind": "Secret", "metadata": {"name": "db"}}
variable "db_password" {⏎  type = string⏎  default = "§"⏎}
<password>§</password>
<wsse:Password Type="text">§</wsse:Password>
<apiKey>⏎  §⏎</apiKey>
<password><![CDATA[§]]></password>
<add key="ApiKey" value="§" />
<property name="db.password" value="§"/>
<meta-data android:name="com.example.API_KEY"⏎  android:value="§"/>
<user name="me" password="§"/>
<key>API_KEY</key>⏎<string>§</string>
<property name="password"><value>§</value></property>
<name>db.password</name>⏎<value>§</value>
const apiKey =⏎  "§";
const apiKey: string =⏎  '§';
val password: String? = "§"
private static final String API_KEY = "§";
apiKey := "§"
:api_key => "§"
source.setPassword("§");
builder.withApiKey("§").build()
"""

# These need a value that looks made up.
DOUBTFUL = r"""
STRIPE_SECRET_KEY_ACME=§
DB_PASSWORD_BILLING=§
OPENAI_KEY_EU=§
API_KEYS=§
apiKeyProd: "§"
api.key.prod=§
stripe_key = "§"
db_pass: §
"pwd": "§"
"auth": "§"
client-key-data: §
Ocp-Apim-Subscription-Key: §
set API_KEY §
my API key is: §
My API key is §.
the password for the staging database is §
API key for prod: `§`
The token was "§", I think
I changed the password to §
Use the token § for now
log in as admin with password §
the Stripe key is §
my password's §
my password is⏎§
the secret key used in production is “§”
Here is the token:⏎⏎§
API key:⏎```⏎§⏎```
**API key**: §
API key (staging) - §
| Password | § |
§ is my API key
use § as the password
password: >-⏎  §
requirepass §
keytool -list -storepass §
Connect-Thing -Password §
ngrok config add-authtoken §
git config --global github.token §
vault login §
aws secretsmanager create-secret --name db --secret-string §
db:5432:shop:me:§
- value: §⏎  name: DB_PASSWORD
<add value="§" key="ApiKey"/>
<string name="maps_api_key">§</string>
API_KEY = (⏎    "§"⏎)
API_KEY = \⏎    "§"
var apiKey string = "§"
const API_KEY: &'static str = "§";
static const char api_key[] = "§";
#define API_KEY "§"
Dim password As String = "§"
NSString *apiKey = @"§";
SECRET_KEY = env("SK", default="§")
public string ApiKey { get; set; } = "§";
'secret' =>⏎  '§',
curl -u §: https://example.test
api_key <- "§"
@api_key "§"
storePassword '§'
secret := []byte("§")
let token = String::from("§");
const key = process.env.API_KEY || "§";
token = os.environ.get("TOKEN") or "§"
props.put("password", "§");
request.setHeader("X-Api-Key", "§");
<Map apiKey={"§"} />
if (password === "§") {
requests.get(url, auth=('me', '§'))
new NetworkCredential("me", "§")
https://§@github.com/a/b
https://§:x-oauth-basic@github.com/a/b
https://b.example.test/a?X-Amz-Expires=60&X-Amz-Signature=§
https://b.example.test/a?Expires=1&Signature=§&Key-Pair-Id=K2
https://b.example.test/a?x-goog-signature=§&x-goog-date=1
https://b.example.test/a?sv=2022-11-02&amp;sig=§&amp;sp=r
https://f.example.test/api/run?code=§
"""

ORDINARY = r"""
The session token is base64-encoded
The password is argon2id-hashed, and the key is 256-bit.
The token is HS256-signed. The secret is 32-bytes long.
The password is: sha256
The API key is read-only.
The token is `oauth2AccessToken`.
the token for v2 is in config/auth2.yaml
The password is stored in 1Password
The token bug was fixed in 3f9a1c07be12
3f9a1c07be12 is the token fix
The cache key is 3f9a1c07be123f9a1c07be12
Unexpected token: 'export'
SyntaxError: Unexpected token 'export'
Parse error near token: "else"
Invalid password: 'too short'
Missing secret: "database"
{ type: "keyword", token: "export" }
current_token = "import"
token = "not in"
S3_KEY = "exports/2024/report1.csv"
S3_KEY=uploads/3f9a1c07be123f9a1c07be12
REDIS_KEY=shop:cart:v2:user-42
FEATURE_KEY=new_checkout_flow_v2
STORAGE_KEY = "myApp2024UserSettings"
BACKUP_KEY=db-2024-01-31T120000Z
TOKEN_URL=https://example.test/oauth2/token
TOKEN_TTL_SECONDS=86400
USE_TOKEN=always
AUTH_TENANT=72f9a1c0-86f1-41af-91ab-2d7cd011db47
TOKEN_ALGORITHM=RS256
TOKEN_MODEL=gpt-4o-mini-2024-07-18
API_KEY_HEADER=X-Api-Key
API_KEY_ID=3f9a1c07be123f9a
PASSWORD_MIN_LENGTH=12
PASSWORD_POLICY=strict-policy-v2
SECRET_NAME=prod/db-1
KEY_VAULT=shop-kv-prod-01
AUTH_PROVIDER=auth0
--- PASS: TestLogin2Factor (0.01s)
existingSecret: shop-db-v2
"tiktoken": "catalog:"
mysql -u root -p shop
mysql -h db -P3306 -p"$PASSWORD"
docker run --name mysql -p3306:3306 mysql
find /var/lib/mysql -print
mysql shop < a.sql && mkdir -p out
Run docker login -p with care.
ssh login.example.test -p 2222
psql -p 5432
After login run mkdir -p build
gh issue create --title "rotate the secret now" --body "soon"
redis-cli -a $PASSWORD
htpasswd -c .htpasswd me
openssl enc -pass env:PASSWORD
gh secret set DEPLOY --body "$VALUE"
aws configure set region eu-west-1
kubectl create configmap a --from-literal=mode=fast
Rows are identified by 'id'.
CREATE USER me WITH PASSWORD :'password';
ENV API_KEY_FILE /run/secrets/key
ARG NPM_TOKEN⏎RUN npm ci
- name: DB_PASSWORD⏎  valueFrom:⏎    secretKeyRef:⏎      name: db⏎      key: password
- name: MODE⏎  value: fast123⏎- name: DB_PASSWORD⏎  value: $(PASSWORD)
kind: ConfigMap⏎data:⏎  mode: fast
<password>${env.PASSWORD}</password>
<string name="password">Password</string>
<Key>photos/2024/a1.jpg</Key>
usage: login <token> [<b>name</b>]
secret:⏎  "name": 1
password = input("Password: ")
token = lookup("session_token_v2")
get_secret("prod-db-2024")
https://first.last2024@example.test/a
https://example.test:8080/scope/pkg@1
https://example.test/?sig=${SIGNATURE}&code=404
"""


def lines_of(listing):
    return [line.replace("⏎", "\n") for line in listing.strip().splitlines()]
