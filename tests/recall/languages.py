"""Model-labelled texts, one a line."""

ENGLISH = """ok
8080
🙂🙂
¯\\_(ツ)_/¯
ಠ_ಠ
(╯°□°)╯︵ ┻━┻
𝐡𝐞𝐥𝐥𝐨 ｔｈｅｒｅ
locker code
yo im gonna b late lol cya
u comin 2nite? ya ur rite
nah fam dat aint it
ma n pa r comin w me
idk tbh prob gonna skip gym tmrw
José Álvarez, São Paulo
Juan de la Cruz, Ana dos Santos, Piet van der Berg, Ursula von der Leyen
maria de la cruz phone number
flights los angeles las vegas
La La Land soundtrack
El Niño forecast
Met 张伟 today
call 张伟
Lunch with 山田太郎
Lunch with Иван Петрович Сидоров
Meeting with محمد عبد الله
Tokyo (東京)
What does 你好 mean?
How do you say "où est la gare, s'il vous plaît" in Spanish?
Translate 'ich habe keine Zeit'
Spirited Away (Japanese: 千と千尋の神隠し, Sen to Chihiro no Kamikakushi) is a 2001 film.
Cien años de soledad is a novel by Gabriel García Márquez.
Who wrote À la recherche du temps perdu?
"¿Dónde está la estación?"
crème brûlée recipe
café résumé naïve
It’s “fine” – naïve résumé.
chili con carne, pico de gallo
pie à la mode
de facto, de jure, per se, et al.
en route, eta 5 min
α + β = γ
Δx Δp ≥ ħ/2
σ² = Σ(x − μ)²/n
2πρ sin θ, 5 μs, αβγ
for i in range(n): x[i] = y
import os, re, sys
del el, la
GNU Wget, a non-interactive network retriever
sa, ca = sin(angle), cos(angle)
ls -la /var/log && du -sh
var el = document.getElementById(id);
print("你好，世界")
SELECT de, es, la FROM t
locales: en de es fr it pt
2025-03-01 12:00:03 ERROR db: conn reset by peer pid=412
https://example.org/es/la-casa-de-los-espiritus
do re mi fa sol la ti do
sin x + cos y
min temp, max temp, std dev
pros n cons
son has den key
MIT alum, LA based, ER nurse
metformin po bid prn
atorvastatin, ramipril, apixaban
hidradenitis suppurativa flareup
situs inversus totalis
ich treatment aquarium
kubectl get po
az aks nodepool
npm ci eslint webpack
nas zfs raidz
nas synology truenas
sem seo ppc
com port usb
mit opencourseware linalg
sao paulo airbnb
ser jorah mormont
Che Guevara biopic
Elle Fanning filmography
Mi Band, Fitbit, Garmin
Hai Nguyen, Minh Tran
quinoa, gochujang, za'atar, labneh
dulce de leche
cacio e pepe
spaghetti aglio e olio
pain au chocolat
tom kha gai
ty bro ur goated
teh recieve adress
wat r u doin
wil chek tmrw
dis iz da shizzle
hola amigo howzit
que sera sera
todo refactor auth
dans iphone backup
kung pao lo mein
mein kampf summary
ich bin ein Berliner speech date and what it meant""".splitlines()

OTHER_SCRIPTS = """代码习惯
猫
Python 风格偏好
User: 我用的华为Mate40
git rebase 用法
我在用 Visual Studio Code 写 TypeScript
“仓库的钥匙在蓝色抽屉里”
{"备注": "周五下午去机场接人"}
毎朝コーヒーを飲む
ラーメン
iPhoneを買った
약
약은 냉장고 안에 보관한다.
Docker 설정
محمد
الاجتماع يوم الخميس على Zoom
ключ
Москва
Я купил новый MacBook Pro
Το κλειδί είναι στο συρτάρι
המפתח במגירה
ฉันแพ้ถั่ว
मुझे मूंगफली से एलर्जी है
எனக்கு தேநீர் பிடிக்கும்
მე მიყვარს ჩაი""".splitlines()

LATIN_SCRIPT = """Soy alérgica a los cacahuetes.
¿Dónde está la llave del almacén?
User: mi hermana vive en Sevilla desde marzo
La reunión con el cliente se pasó al jueves.
Je suis allergique aux arachides.
Où est la clé de l'entrepôt ?
J'habite à Lyon depuis deux ans.
La réunion a été déplacée à jeudi.
Der Schlüssel ist nicht im Lager
Ich trinke meinen Kaffee ohne Zucker.
Wann ist mein Termin beim Zahnarzt?
Das Meeting wurde auf Donnerstag verschoben.
Eu moro em Lisboa com a minha irmã.
Onde fica a chave do armazém?
nao gosto de cafe com acucar
Sono allergico alle arachidi.
Dove ho messo le chiavi della macchina?
La riunione è stata spostata a giovedì.
Ik ben allergisch voor pinda's.
Waar ligt de sleutel van het magazijn?
De vergadering is verplaatst naar donderdag.
Mam alergię na orzechy.
Gdzie jest klucz do magazynu?
Spotkanie zostało przeniesione na czwartek.
Fıstığa alerjim var.
Deponun anahtarı mavi çekmecede duruyor.
Toplantı perşembe gününe ertelendi.
Tôi bị dị ứng với đậu phộng.
Chìa khóa nhà kho ở đâu?
Saya alergi kacang dan tidak makan udang.
Ich mag Tee.
Olen allerginen kalalle
Tengo dos gatos.
Ik hou van kaas
Jag gillar kaffe
Kunci gudang ada di mana?
Rapat dipindahkan ke hari Kamis.
Jag är allergisk mot jordnötter.
Jeg bor i Bergen og jobber hjemmefra.
Klíč od skladu je v modré zásuvce.
Cheia este în sertarul albastru.
A kulcs a kék fiókban van.
Minulla on pähkinäallergia ja astma.
Hindi ako kumakain ng karne.
Llevo marcapasos.
me duelen las manos
Spor programı yaz
nee, nächste Woche reicht
Kräver ett lösenord varje gång
Ufunguo wa ghala uko katika droo.""".splitlines()
