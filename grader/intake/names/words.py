"""Words that look like names but mostly are not."""

_ORDINARY = """
a al amber an and angel anonymous april are art as at august autumn baker ball banks be bell best bill bird
bishop black blue book brook brown burns bush but by can case chance chase child christian church clay cook
crystal da daisy das dawn day de dean del der destiny di do does don dos drew du early el english faith
field fields fisher for forest fox frank free french friend frost gold good grace grant gray green grey
group guy hall hand hard harmony he heart her here hill his home honor hope house how hunt hunter i if in
iris is it ivy jack journey joy june just justice king knight la lake lane law le liberty light lily little
long los love low major man many march mark mason max may me miles mills money moon more my new nice no
north not now of on one or our page park parks participant pat patience penny people power powers price
prince rain ray read reed rice rich river rivers rob rock rose royal ruby sage school she short sky small
smart snow so son song south spring star still stone storm story strong student students sue summer sun
swift team test that the then there they this to too true two user van victor von wall ward was waters way
we weeks well wells west what when white who why will winter wise wolf wood woods you young your
"""
_PAPERWORK = """
a an analysis and answer answers argument argumentative assessment assignment attempt block by chapter class
complete completed copy coursework doc document docx done draft edit edited english essay essays exam file
final for grade history homework hw image img in lab late math maths my narrative new of on page paper
paragraph part pdf period persuasive photo project question quiz reflection report research response
resubmission rev revised revision scan section solution submission submissions task test text the to unit
untitled updated version week work writing
"""

# Alone, these are taken for a name only with a capital letter in the middle of their owner's sentence.
ORDINARY = frozenset(_ORDINARY.split())
# What students put in file names and page headers besides their own name.
PAPERWORK = frozenset(_PAPERWORK.split())
