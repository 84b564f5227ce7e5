"""Made-up names, dates, amounts and identifiers, in the many ways that documents write them."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from random import Random

# In a pattern, {name} is another value, <a/b> a choice, # a digit from 1, 0 any digit, and @ a capital.
_PATTERNS = {
    "first": "Ada;Bo;Carla;Dmitri;Elif;Farah;Gordon;Hana;Ivan;Jun;Kwame;Lena;Miguel;Nora;Omar;Priya;Ruth;Sven;"
    "Tomas;Uma;Victor;Wei;Yusuf;Zoe;Alan;Beth;Craig;Diane;Niko;Sam;Janet;Frank;Rosa;Pete;Ming;Olga",
    "last": "Abbott;Brandt;Chen;Duarte;Eriksen;Fox;Gupta;Hale;Ito;Jansen;Kowalski;Lindqvist;Moreau;Nair;O'Neill;"
    "Petrov;Quill;Reyes;Stone;Tanaka;Underwood;Vance;Walsh;Young;Zhang;McAllister;van Dijk;Okafor;Bell;Marsh",
    "person": "{first} {last};{first} {last};{first} {last};{first} @. {last};@. {first} {last}",
    "people": "{person}, {person}, {person};{person} and {person};{first}, {first}, {first};"
    "{person}, {person}, and {person};{person}",
    "brand": "<Nor/Vel/Lark/Ost/Bright/Cor/Har/Zen/Tel/Mar/Quan/Red/Al/Sil/Pen/Grey>"
    "<vik/tra/field/ex/wood/ion/low/ica/stone/via/tec/gate/mont/aris>",
    "trade": "Systems;Holdings;Logistics;Bank;Energy;Foods;Capital;Labs;Trust Company;Software;Industries",
    "company": "{brand} {trade};{brand} {trade}<, Inc./ Ltd/ LLC/ GmbH/ Co., Ltd./ Corp.>;{last} & {last} LLP;{brand}",
    "agency": "<National/Federal/State/U.S.> <Bureau/Office/Institute> of {topic};{topic} <Agency/Council/Service>",
    "topic": "Health;Transport;Water;Safety;Quality;Planning;Research;Energy;Trade;Housing;Data;Risk;Field;Network",
    "acronym": "{topic} {topic} <Program/Plan/Review/Standard/Board>;{topic} and {topic} <Act/Committee/System>",
    "name": "<Project/Operation> <Blue/Iron/Silent/Open> <Harbor/Falcon/Gate/Sky>;{brand} <One/Plus/Connect>;{brand}",
    "title": "<Update on/Notes for/Problem with/Plans for/Improving> <the new/our/weekly> "
    "<billing/search/storage/hiring> <process/page/service/report>;{topic} <tracking/monitoring/training/support>",
    "role": "President;Chief Financial Officer;Vice President;Treasurer;Managing Director;General Counsel;"
    "Senior Vice President;Chairman;Project Manager;Head of Sales;Assistant Secretary",
    "job": "nurse;bus driver;teacher;plumber;shop assistant;civil servant;chef;software developer",
    "city": "Oslo;Denver;Leeds;Osaka;Lyon;Austin, Texas;Porto;San Diego;Nairobi;Tampa, Florida;Pune;Boston;Graz",
    "state": "Delaware;Ohio;California;Oregon;New Jersey;Georgia;Nevada;Maine;North Carolina;Iowa;Arizona;Alaska",
    "country": "Norway;Brazil;India;Canada;Kenya;Spain;South Korea;Mexico;France;Chile;Poland;Australia;Italy",
    "countries": "{country};{country}, {country};{country}, {country} and {country}",
    "street": "<#0/#00/#000> {last} <Street/Avenue/Road/Blvd./Drive/St/Way/Lane>",
    "address": "{street}, {city};{street}, {brand}, {state} #0000;{street}, Suite #00, {brand}, @@ #0000;"
    "{street} {brand}, {state} #0000;P.O. Box #00, {brand}, @@ #0000-0000",
    "room": "Room #00;the Town Hall;Conference Room @;{last} Library;Zoom",
    "small": "#;#;1#;<two/three/four/five/six/ten/twelve>",
    "number": "#0;#00;#00;#,000;#0,000;#00,000;#.# million",
    "decimal": "#.0;#0.0;#0.0;#00.0;#.00",
    "percent": "#%;#0%;#.0%;#0.0%;#.0 percent;#0 per cent",
    "currency": "$;$;$;$;€;£;US$;USD ;¥;EUR ",
    "money": "{currency}<#,000/#0,000/#00,000/#,000,000/#0,000.00/#0.# million/#00 million/#.# billion>",
    "price": "{currency}<#.00/#0/#0.00/#00/#00.00/#,000.00>",
    "days": "<#/1#/30/60/90> <days/days/business days/working days>;thirty (30) days;ten (10) business days;"
    "sixty (60) days;<two/four/six> weeks;<24/48/72> hours;#-1# days",
    "duration": "<#/1#/24/36> months;<two/three/five/#> years;three (3) years;twelve (12) months;one year;{days}",
    "seconds": "#0 seconds;# minutes;#00 ms;#0s",
    "size": "#0 MB;# GB;#00 KB;#0 MiB",
    "quantity": "#0,000 square feet;#00 acres;#0 hectares;#,000 m2",
    "frequency": "monthly;every week;twice a year;quarterly;every <two/three/#> months;once a month;each year",
    "time": "#:<00/15/30> <pm/a.m./PM/p.m.>;1#:<00/30/45>;# pm;1#:30 UTC",
    "phone": "(#00) #00-0000;#00-#00-0000;+#0 #0 0000 0000;1-800-#00-0000;+1 #00 #00 0000;#00.#00.0000",
    "word": "cache;build;user;index;log;sync;color;net;auto;max;quiet;dry;core;remote;local;strict",
    "host": "<example/mail.example/lists.example>.<com/org/net>",
    "email": "<info/help/bugs/legal/team/{word}>@{host};{word}<-/.>{word}@{host}",
    "sender": "{email};{person}",
    "url": "https://{host}/{word};https://www.{host}/{word}/{word}.html;www.{host};http://{host}/{word}?id=#00",
    "path": "/etc/{word}/{word}.conf;~/.config/{word}.toml;/var/{word}/{word};{word}.yaml;~/.{word}rc",
    "flag": "--{word};--{word}-{word};--no-{word};-<v/q/j/f/y/X>;--{word}-{word}-{word}",
    "setting": "{word}.{word};{word}_{word};{word}.{word}<Dir/Mode/Size>;{word}<Path/Level>",
    "variable": "<APP/API/SERVICE>_<KEY/TOKEN/SECRET>",
    "command": "<pip install/npm install/brew install/apt-get install/cargo add> {word}{word}",
    "version": "#.0;#.0.0;#.#0.0;v#.0.0;#.0.0-<rc1/beta/dev>",
    "id": "@@@-#00;@@-#000-000;#0000000;@@#000;#0-0000000;@#00-@@;@@@@-#0",
    "iban": "@@#0 @@@@ 0000 0000 0000 00;#0000000",
    "isbn": "978-0-000-00000-0;0#00000000",
    "ticker": "@@@;@@@@",
}
_DATES = {
    "date": "%B %-d, %Y;%B %-d, %Y;%-d %B %Y;%Y-%m-%d;%m/%d/%Y;%b. %-d, %Y;%B %-d;%A, %B %-d, %Y;"
    "the 1<4/5/8>th day of %B, %Y",
    "stamp": "%a, %-d %b %Y;%A, %B %-d, %Y",
    "month": "%B %Y;%B;<early/late> %Y;the <first/second/fourth> quarter of %Y;Q<1/2/3> %Y",
    "year": "%Y",
    "weekday": "%A",
}
_CHOICE = re.compile(r"<([^<>]*/[^<>]*)>")
_SLOT = re.compile(r"\{(\w+)\}")
_RANDOM = {"#": "123456789", "0": "0123456789", "@": "ABCDEFGHJKLMNPRSTVW"}
_WILDCARD = re.compile(r"@(?!\{)|#|(?<![1-9]):?0")


class Values(Random):
    def one_of(self, choices: str) -> str:
        """One of the choices between semicolons, with its own <choices> made."""
        return _CHOICE.sub(
            lambda found: self.choice(found[1].split("/")), self.choice(choices.split(";")).lstrip()
        )

    def value(self, kind: str) -> str:
        """A value of this type. What is no type's name is a list of values."""
        if kind in _DATES:
            day = datetime(1995, 1, 1) + timedelta(self.randrange(11_000))
            return day.strftime(self.one_of(_DATES[kind]))
        if kind not in _PATTERNS:
            return self.one_of(kind)
        pattern = _WILDCARD.sub(
            lambda found: self.choice(_RANDOM.get(found[0], [found[0]])), self.one_of(_PATTERNS[kind])
        )
        return self.filled(pattern, self.value)

    @staticmethod
    def filled(text: str, value_of: Callable[[str], str]) -> str:
        return _SLOT.sub(lambda slot: value_of(slot[1]), text)
