"""Synthetic Chinese questions on who did what, when and where: synthetic_chinese.py OUTPUT COUNT.

People often ask these, and CMRC 2018 seldom does. The patterns are model-written.
"""

import sys
from collections.abc import Iterator

from data_scripts.synthetic_values import Values
from entityrank import Example, write_examples

_PARTS = {
    "who": "<赵/钱/孙/周/吴/郑/冯/黄/林/何/高/罗/梁/宋/唐/许><强/丽/军/敏/涛/婷/磊/小红/建国/志远/雪梅/海燕/国华>;"
    * 4
    + "<赵/孙/周/吴/黄/林><经理/老师/医生/教授/先生>;<爸爸/奶奶/哥哥/校长/警察/小兔子/老人/邻居>",
    "when": "<今天/上周/前年/今年/上个月/周五/春节前>;<1998/2005/2016/2021>年<//3月/11月>;<4/7/10>月<2/15/28>日",
    "where": "<广州/南京/成都/西安/武汉/天津/深圳/苏州/巴黎/东京/香港>;<学校/医院/办公室/图书馆/市场/车站/公园>",
}
_DEEDS = (
    "卖了 <一套房子/两头牛/三幅画>;写了 <一封信/一本小说/年度报告>;开了 <一家饭店/一个账户>;租了 <一辆汽车/一间仓库>;"
    "提交了 <申请/辞职信/预算方案>;发现了 <一座古墓/一个漏洞>;修好了 <那台机器/自行车>;批准了 <这项计划/贷款>;"
    "获得了 <冠军/一等奖/博士学位>;设计了 <新的大楼/一座桥>;丢了 <钱包/一把钥匙>;支付了 <房租/全部费用>;"
    "订了 <两张机票/一批货>;建立了 <一所学校/实验室>;捐了 <五百本书/一笔钱>;负责 <财务工作/这个项目>"
)
_STATEMENTS = "<{who}{when}{at}/{who}{at}/{when}，{who}{at}/{who}{when}/{who}>{did}{what}"
_QUESTIONS = {
    "who": "<谁/谁/是谁>{did}{what}？;谁{did}{what}？;谁{at}{did}{what}？;{did}{what}的<//人>是谁？",
    "what": "{who}{did}什么？",
    "when": "{who}<什么时候/何时/是什么时候>{did}{what}？",
    "where": "{who}在<哪里/哪儿/什么地方>{did}{what}？",
}


class Events(Values):
    def examples(self, count: int) -> Iterator[Example]:
        for _ in range(count):
            events = [self.event(deed) for deed in self.sample(_DEEDS.split(";"), self.randint(1, 5))]
            text = "".join(statement + self.choice("。。。，") for statement, _ in events)[:-1] + "。"
            statement, slots = self.choice(events)
            asked = self.choice([each for each in ("who", "who", *_QUESTIONS) if slots[each] in statement])
            slots["at"] *= slots["at"] in statement
            yield Example(text, self.one_of(_QUESTIONS[asked]).format(**slots), answers=(slots[asked],))

    def event(self, deed: str) -> tuple[str, dict[str, str]]:
        slots = {name: self.one_of(choices) for name, choices in _PARTS.items()}
        slots["did"], slots["what"] = self.one_of(deed).split()
        slots["at"] = f"在{slots['where']}"
        return self.one_of(_STATEMENTS).format(**slots), slots


if __name__ == "__main__":
    write_examples(Events(0).examples(int(sys.argv[2])), sys.argv[1])
