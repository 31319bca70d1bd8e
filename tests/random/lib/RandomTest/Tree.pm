package RandomTest::Tree;

# A generated program as Perl text, and its smaller relatives.
use v5.36;
no warnings 'recursion';

use Exporter qw(import);

our @EXPORT_OK = qw(shrink source_of);

my $MOST_TRIALS = 3000;

my %IS_LINE = map { $_ => 1 } qw(block cell_store definition form loop plain_arguments plain_kernel statement trip);

sub text_of ($node, $wrap) {
    my ($name, @parts) = @$node;
    my $text = join q{}, map { ref ? text_of($_, $wrap) : $_ } @parts;
    return $IS_LINE{$name} ? "\n$text\n" : $wrap ? $wrap->($name, $text) : $text;
}

# $wrap may rewrite the text of each node, given its symbol.
sub source_of ($tree, $wrap = undef) {
    return text_of($tree, $wrap) =~ s/[ ]* \n \s*/\n/grx;
}

sub nodes_under ($node) {
    return map { ($_, nodes_under($_)) } grep { ref } @$node;
}

sub smaller_forms ($generator, $node) {
    my ($name, @parts) = @$node;
    my $simplest = $generator->simplest($name);
    my @forms    = map { [@$_] } grep { $_->[0] eq $name } nodes_under($node);
    unshift @forms, [ $name, $simplest ] if defined $simplest && "@parts" ne $simplest;
    return @forms;
}

# Changes the tree in place, from the top down, for as long as a smaller one still fails.
sub shrink ($generator, $tree, $still_fails) {
    my ($trials, $before) = (0, q{});
    while ($before ne source_of($tree)) {
        $before = source_of($tree);
        my @pending = $tree;
        while (my $node = shift @pending) {
            my @original = @$node;
            for my $form (smaller_forms($generator, $node)) {
                return if ++$trials > $MOST_TRIALS;
                @$node = @$form;
                last if $still_fails->();
                @$node = @original;
            }
            push @pending, grep { ref } @$node;
        }
    }
    return;
}

1;
