"""The commonest words of languages in the Latin script, by which their prose is told from English.

A word that English or code also uses ("die", "come", "con", "os") is listed all the same: no
single word decides. Accents are left off, as people often leave them off.
"""

from __future__ import annotations

_LISTS = {
    "Spanish": """el la los las un una unos de del al y en que es son soy estoy esta estan este esto ese eso
        mi mis tu su sus me te se le lo nos yo por para con sin pero muy mas como cual cuando donde quien
        cuanto hay tengo tiene tienes fue era ser hace hacer puedo puede puedes quiero gusta gustan prefiero
        necesito no si ya tambien siempre nunca ahora hoy ayer manana todo todos desde hasta porque cada
        gracias hola vivo trabajo llamo llama a ha he""",
    "French": """le la les un une des du de au aux et en est sont suis es etait ete etre ai a as avons ont je
        tu il elle on nous vous ils me te se moi mon ma mes ton ta son sa ses notre votre ce cet cette ces
        ca qui que quoi quel quelle quels ou quand comment pourquoi ne pas plus dans sur pour par avec sans
        chez mais tres tout tous depuis aussi toujours jamais demain hier fait faire peux veux aime merci
        bonjour j' l' d' c' n' qu' m' s'""",
    "German": """der die das den dem des ein eine einen einem einer und oder aber ist sind bin bist war hat
        habe haben hast wird werden wurde kann muss soll will mochte mag ich du er sie es wir ihr mir mich
        dich sich uns mein meine meinen meinem meiner dein sein seine nicht kein keine keinen mit nach von
        vom zu zum zur im in am an auf aus bei fur um uber gegen seit auch noch nur schon sehr immer jetzt
        heute morgen gestern wie wo was wer wann warum welche dass wenn weil bitte danke gern jeden""",
    "Portuguese": """o a os as um uma de do da dos das no na nos nas ao em e que eu voce ele ela meu minha
        meus seu sua nao sim com sem por para pra pelo pela mas mais muito como qual quando onde quem sou
        estou esta sao foi ser tem tenho vou vai pode quero gosto prefiro preciso fica isso esse essa este
        tambem sempre nunca agora hoje ontem amanha ja se me todo todos desde obrigado obrigada moro""",
    "Italian": """il lo la i gli le un una uno di del della dei delle da dal al alla alle ai nel nella sul
        sulla in a e ed che chi cosa come dove quando quale qual perche non sono sei ho hai ha abbiamo hanno
        io tu lui lei noi mi ti si ci mio mia miei tuo suo sua questo questa per con senza ma piu molto
        anche sempre mai oggi ieri domani ogni tutto tutti stato piace posso puoi voglio devo preferisco
        grazie l' d' c' un' dell' all' nell'""",
    "Dutch": """de het een en of maar is zijn ben was heb hebt heeft hebben wordt kan kun moet wil ga gaat
        ik je jij hij ze zij we wij mij me mijn jouw ons onze niet geen met naar van voor op in aan bij uit
        om te over door sinds ook nog wel al heel altijd nooit nu vandaag morgen gisteren hoe waar wat wie
        wanneer welke dat dit die deze er als graag elke""",
    "Scandinavian": """och og att at jag jeg du han hun hon vi det den der som ar er var har hade skal ska
        kan vil vill inte ikke en et ett pa til till med av af for fra fran om i min mitt mit mine mina mig
        meg men eller vad hvad hva hur hvor nar mycket meget alltid altid idag mot bor""",
    "Polish": """i w z na do o od po za dla przez przy bez ze sie nie tak jest sa jestem byl byla bedzie mam
        ma ja ty mi mnie moj moja moje mojej to ten ta tego co czy jak jaki jaka jakie gdzie kiedy kto ktory
        ale oraz lub bardzo juz tylko zawsze nigdy teraz dzisiaj jutro wczoraj lubie chce moge musze
        prosze mieszkam""",
    "Czech and Slovak": """a v ve na do o od po za pro pre s se sa z ze je jsem som jsou byl bude mam ma
        nemam neni muj moj moje moja mi to ten co jak ako kde kdy kedy kdo ktery ale nebo velmi uz jen dnes
        zitra rad rada chci prosim""",
    "Croatian and Serbian": """i u na za od sa da je su sam si se ne nije ja moj moja moje mi sto sta kako
        gdje gde kada koji ali ili vrlo danas sutra imam volim""",
    "Romanian": """si in la de pe cu din pentru un o este sunt e am are fost eu meu mea imi ma se nu ca sa
        ce care cum unde cand dar sau foarte mai azi maine place vreau""",
    "Hungarian": """a az egy es hogy nem igen van vagyok volt lesz nincs en ez azt meg mar csak is de vagy
        nagyon mi mit hol mikor hogyan milyen ma holnap minden kell szeretem""",
    "Finnish": """ja on ei en olen oli ovat mina minun minulla mun se han etta mutta tai kun jos myos mika
        mita missa milloin miten kanssa aina nyt tanaan huomenna pidan haluan""",
    "Turkish": """bir ve bu su o ben benim bana beni sen biz icin ile ama veya da de mi mu ne nerede nedir
        nasil neden hangi kac kim zaman var yok degil cok daha en her hic gibi kadar sonra once simdi bugun
        yarin dun olarak saat gunu seviyorum istiyorum lutfen""",
    "Vietnamese": """toi ban minh anh em chung la cua va co khong duoc cho voi trong o tai den tu nay do mot
        cac nhung nguoi da se dang rat cung thi ma de gi nao dau khi bi thich muon can an di lam hom ngay
        vao""",
    "Indonesian and Malay": """yang dan di ke dari untuk dengan pada dalam ini itu saya aku kamu anda dia
        kami kita mereka tidak tak nggak bukan ada adalah akan sudah belum sedang bisa boleh mau ingin suka
        punya harus apa siapa mana kapan berapa bagaimana atau tapi karena juga sangat setiap selalu hari
        besok kemarin sekarang tolong tinggal""",
    "Tagalog": """ang ng mga sa na ay ako ko ka mo siya niya kami namin ito hindi may wala ano saan kailan
        gusto po ba naman lang para pero si""",
    "Swahili": """na ya wa za la kwa ni katika mimi wewe yeye sisi yangu wangu langu hii sana lakini nini
        wapi leo kesho nina ninapenda""",
}

FUNCTION_WORDS = {language: frozenset(text.split()) for language, text in _LISTS.items()}
