# args: n=4
# Constructors, methods, accessors and `ref`.
## no critic (Modules::ProhibitMultiplePackages)
use v5.36;
use PerCUDA;

package Stack {
    sub new   ($class, @items) { return bless { items => [@items] }, $class }
    sub add   ($self, $item)   { push @{ $self->{items} }, $item; return $self }
    sub take  ($self)          { return pop @{ $self->{items} } }
    sub count ($self)          { return scalar @{ $self->{items} } }
    sub copy  ($self)          { return ref($self)->new(@{ $self->{items} }) }
}

sub stacks :Kernel ($n) {
    my $stack = Stack->new(1, 2);
    $stack->add($_)->add(-$_) for 1 .. $n;
    my $copy = $stack->copy;
    $copy->take for 1 .. 3;
    return ($stack->count, $copy->count, $copy->take, ref $copy, scalar keys %$copy);
}
