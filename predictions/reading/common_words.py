"""English words that any subject uses, roughly the most frequent first."""

COMMON_WORDS = """
the to and of a in that is it i for you s on was with as be are have this they he at not but we by or from
his can will an t so their if all more there one has about people what would when do she her my had because
who out up like your were them some just time also get which been no our me how other than its new said then
only into make could know way many good even think these very go most him want over us see now don after
much things being first why where need back take should well going really day life does too help did any
those work thing year years use while something every same still through lot two here down before may world
always say better right own such made each look come find give around never m am off best long different
important another able great feel without someone example however again might keep getting part show shows
reason place end last
""".split()  # noqa: SIM905
